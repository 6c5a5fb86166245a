import fc from "fast-check";

// Property tests are seeded, so a failure repeats. TEST_SEED explores other cases.
fc.configureGlobal({ seed: Number(process.env.TEST_SEED ?? 20261225) });
