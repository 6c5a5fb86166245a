/** Writes `schemas/` and the page of the gate's codes. A test fails when they drift from the source. */
import { writeFileSync } from "node:fs";
import { renderGenerated } from "./generated.ts";

for (const [name, text] of renderGenerated()) writeFileSync(new URL(`../${name}`, import.meta.url), text);
