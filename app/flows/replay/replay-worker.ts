/** The second thread of a long replay. It is a bundle of its own. */
import { replayerOf } from "./replay.ts";
import { beSecondThread } from "./two-threads.ts";

beSecondThread(replayerOf);
