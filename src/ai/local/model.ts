import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join, resolve } from "node:path";
import { cacheDir, resolvePath } from "../../disk/paths.ts";
import { readText } from "../../disk/text-file.ts";
import type { Model } from "../../protocol/model.ts";
import { withDefaults } from "../models/catalogue.ts";

export const LOCAL_PROVIDER = "local";
export const LOCAL_API = "rein-local";
/** Trained for tool calls, Apache-2.0, and at 2.5 GB within reach of a laptop with 8 GB of memory. */
export const DEFAULT_LOCAL_MODEL = "hf:unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M";
/** More would cost more memory than the model's weights do. */
const MAX_CONTEXT = 32_768;

/** A step of setting up a local model. A download or a long prompt also has its size, `done` of `total`. */
export interface Progress {
  message: string;
  done?: number;
  total?: number;
  /** It comes with every start or request, so it is for a status line, and not for a log. */
  routine?: boolean;
}

const isRemote = (id: string): boolean => id.startsWith("hf:");

/** The folder of a downloaded model. Its file `ready` appears last, and names the file to load. */
export const downloadFolder = (id: string): string => join(cacheDir(), "models", encodeURIComponent(id.slice(3)));

/** The model's file, if it is on this machine. */
export function localFile(id: string): string | undefined {
  const downloaded = isRemote(id) && readText(join(downloadFolder(id), "ready"));
  // In `local/home/me/a.gguf`, one slash both ends the provider and begins the path.
  const paths = downloaded ? [join(downloadFolder(id), downloaded)] : [resolvePath(id), resolve("/", id)];
  return paths.find((path) => /\.gguf$/i.test(path) && existsSync(path));
}

/** A model that runs in this process. The id is a GGUF file's path, or `hf:OWNER/REPO[:QUANTISATION]`. */
export function localModel(typed: string): Model | undefined {
  const file = localFile(typed);
  const id = isRemote(typed) ? typed : file;
  if (!id) return undefined;
  const contextWindow = Math.min((file && trainedContext(file)) || MAX_CONTEXT, MAX_CONTEXT);
  const name = id.split(/[\\/]/).at(-1);
  const maxTokens = Math.floor(contextWindow / 4);
  return withDefaults(LOCAL_PROVIDER, { id, name, api: LOCAL_API, baseUrl: "", contextWindow, maxTokens });
}

/** GGUF has the key `<architecture>.context_length` near its start, then the value's type, then the value. */
function trainedContext(file: string): number | undefined {
  const head = Buffer.alloc(1 << 16);
  const descriptor = openSync(file, "r");
  try {
    readSync(descriptor, head, 0, head.length - 8, 0);
  } finally {
    closeSync(descriptor);
  }
  const key = ".context_length";
  const at = head.indexOf(key);
  return at < 0 ? undefined : head.readUInt32LE(at + key.length + 4);
}
