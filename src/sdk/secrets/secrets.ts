import type { ModelRuntime } from "../../ai/models/runtime.ts";
import { machineSecrets } from "../../env/secrets/machine.ts";
import { type Secrets, type SecretsHost, sessionSecrets } from "../../env/secrets/secrets.ts";
import type { AgentSessionServices } from "../services.ts";
import { keysOf } from "./keys.ts";

export type { Secrets };

/** Sessions that are made one after another for one folder search it once. */
const latest = new WeakMap<ModelRuntime, { cwd: string; savesNothing: boolean; known: SecretsHost["known"] }>();

export function createSecrets(
  { cwd, modelRuntime: models }: Pick<AgentSessionServices, "cwd" | "modelRuntime">,
  isOn: () => boolean,
  isElsewhere = false,
  savesNothing = false,
): Secrets {
  let shared = latest.get(models);
  if (shared?.cwd !== cwd || shared.savesNothing !== savesNothing) {
    const isIsolated = models.keyring.env !== process.env;
    const known = machineSecrets({ cwd, keys: () => keysOf(models).values, isIsolated, savesNothing });
    shared = { cwd, savesNothing, known };
    latest.set(models, shared);
  }
  return sessionSecrets({ known: shared.known, isOn, isElsewhere });
}
