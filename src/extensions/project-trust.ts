import type { ExtensionError } from "../session/hooks/events.ts";
import { Hooks } from "../session/hooks/hooks.ts";
import type { ProjectTrustEventResult } from "../session/hooks/session-events.ts";
import type { ProjectTrustContext } from "./types/context.ts";
import type { LoadExtensionsResult } from "./types/loaded.ts";

/** Asks the extensions that load before the project's own. `result` is the first yes or no. */
export async function askProjectTrust(
  { extensions }: LoadExtensionsResult,
  ctx: ProjectTrustContext,
): Promise<{ result?: ProjectTrustEventResult; errors: ExtensionError[] }> {
  const hooks = new Hooks();
  const errors: ExtensionError[] = [];
  hooks.onError((error) => errors.push(error));
  for (const { path, handlers } of extensions) {
    for (const handler of handlers.get("project_trust") ?? []) {
      hooks.on("project_trust", (event) => handler(event, ctx), path);
    }
  }
  return { result: await hooks.emit({ type: "project_trust", cwd: ctx.cwd }), errors };
}
