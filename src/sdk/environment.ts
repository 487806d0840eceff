import type { Environment } from "../env/environment.ts";
import { createLocalEnvironment } from "../env/local.ts";
import type { AgentSessionServices } from "./services.ts";

export interface SessionEnvironments {
  /** Where the model's tools act. */
  environment: Environment;
  /** Where the user's own commands run. */
  userEnvironment: Environment;
  dispose(): void;
}

/** The one place that decides where a session acts. An environment that the host gives stays the host's to dispose of. */
export function createEnvironments({ modelRuntime }: AgentSessionServices, given?: Environment): SessionEnvironments {
  if (given) return { environment: given, userEnvironment: given, dispose() {} };
  let keys: Set<string> | undefined;
  const local = createLocalEnvironment({
    variables() {
      keys ??= new Set(modelRuntime.getSecrets().variables);
      return Object.fromEntries(Object.entries(process.env).filter(([name]) => !keys?.has(name)));
    },
  });
  return { environment: local, userEnvironment: local, dispose: () => local.dispose() };
}
