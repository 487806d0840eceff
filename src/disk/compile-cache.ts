// The build puts this before the command and each public entry, so that V8 compiles Rein's chunks once per version.
import { join } from "node:path";
import { cacheDir } from "./paths.ts";

const modules: { enableCompileCache?(folder: string): unknown } = require("node:module");
// Node's own choice is the temporary folder, which sandboxed commands can write to.
modules.enableCompileCache?.(join(cacheDir(), "v8"));
