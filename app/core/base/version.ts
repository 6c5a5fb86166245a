import manifest from "../../../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** The newest format of `.thymus/` that this release reads, and the one it writes. */
export const FORMAT = 1;
