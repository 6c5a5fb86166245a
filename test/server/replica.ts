/** A replica as `thymus serve` starts it, but with a short lease, so that a test need not wait a minute for it to end. */
import { startApp } from "../../app/server/app.ts";
import { loadSettings } from "../../app/server/settings.ts";

const app = await startApp({ ...loadSettings(process.env), leaseMs: 6_000 }, process.stderr);
process.send(app.url);
process.on("disconnect", () => process.exit());
