import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { call, ROOT } from "../support/world.ts";

export const EXAMPLES = join(ROOT, "examples");
const TSX = pathToFileURL(join(EXAMPLES, "node_modules/tsx/dist/loader.mjs")).href;

/** Runs an example in a world's project folder. */
export const runExample = (place, path, args, options) =>
  place.launch(process.execPath, ["--import", TSX, join(EXAMPLES, path), ...args], options).done;

export const submit = (value) => call("submit_result", value);
export const toolNames = (request) => request.body.tools.map((tool) => tool.function.name).sort();
