// Text and images that come into the editor from other programs.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { quote } from "../../../env/shell/words.ts";
import type { App } from "../app.ts";
import { readClipboardImage, readClipboardText } from "../views/clipboard.ts";

/** Lets the user's own editor have the terminal, and returns the text as it was saved. */
export function editOutside({ screen: { tui }, settings }: App, text: string): string {
  const command = settings.getExternalEditorCommand();
  const folder = mkdtempSync(join(tmpdir(), "rein-prompt-"));
  const file = join(folder, "prompt.md");
  writeFileSync(file, text);
  tui.stop({ preserveScreen: true });
  try {
    const argument = process.platform === "win32" ? `"${file}"` : quote(file);
    const { status, signal } = spawnSync(`${command} ${argument}`, { shell: true, stdio: "inherit" });
    if (status === 0) return new TextDecoder().decode(readFileSync(file)).replace(/\r?\n$/, "");
    const advice = status === 127 ? " Name an installed one in $EDITOR, or in the setting externalEditor." : "";
    throw new Error(
      `The editor "${command}" ended with ${signal ?? `code ${status}`}, so your text is as it was.${advice}`,
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
    tui.start();
  }
}

export async function pasteClipboard(app: App): Promise<void> {
  const image = await readClipboardImage();
  if (image) return app.composer.attach({ type: "image", mimeType: "image/png", data: image.toString("base64") });
  const text = await readClipboardText();
  if (text) app.ui.pasteToEditor(text);
  else app.transcript.status("The clipboard is empty, or out of reach from here.");
}
