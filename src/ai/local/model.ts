import type { Model } from "../../protocol/model.ts";
import { withDefaults } from "../models/catalogue.ts";

export const LOCAL_PROVIDER = "local";
export const LOCAL_API = "rein-local";
/** Trained for tool calls, Apache-2.0, and at 2.5 GB within reach of a laptop with 8 GB of memory. */
export const DEFAULT_LOCAL_MODEL = "hf:unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M";

/** A model that runs in this process. The id is a GGUF file's path, or `hf:OWNER/REPO[:QUANTISATION]`. */
export function localModel(id: string): Model {
  const name = id.split(/[\\/]/).at(-1) ?? id;
  return withDefaults(LOCAL_PROVIDER, {
    id,
    name,
    api: LOCAL_API,
    baseUrl: "",
    contextWindow: 32_768,
    maxTokens: 4096,
  });
}

/** A step of setting up a local model. A download also has its bytes, `done` of `total`. */
export interface Progress {
  message: string;
  done?: number;
  total?: number;
}
