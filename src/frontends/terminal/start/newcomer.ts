import { existsSync } from "node:fs";
import { join } from "node:path";
import { dataDir } from "../../../disk/paths.ts";
import type { HostWith } from "../commands/host.ts";

export type FirstPrompts = { initialMessage?: string; initialMessages?: string[] };

/** Finds a model if there is none, and offers the features if they have never been offered. */
export async function greetNewcomer(
  app: HostWith<"options" | "outbox" | "setUp" | "reload">,
  { initialMessage, initialMessages }: FirstPrompts,
): Promise<void> {
  const needsModel = !app.session.model;
  if (needsModel) await app.setUp();
  const marker = join(dataDir(), "features-offered");
  if (!app.session.model) return;
  if (!app.settings.get("rein.features") && !app.settings.get("quietStartup") && !existsSync(marker))
    await (await import("../commands/features.ts")).offerFeatures(app, marker, needsModel);
  // Only now does what is typed reach the editor.
  if (needsModel && !initialMessage && !initialMessages?.length)
    app.say("Ready. Type what you want done, and press Enter.");
}
