/** The second thread of a long search for suggestions. It is a bundle of its own. */
import { beSecondThread } from "../replay/two-threads.ts";
import { noterOf } from "./notes.ts";

beSecondThread(noterOf);
