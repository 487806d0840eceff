import { existsSync } from "node:fs";
import { resolvePath } from "../../../disk/paths.ts";
import { oneLine } from "../../../protocol/text.ts";
import { pastedText } from "../../../tui/input/keys.ts";
import type { App } from "../app.ts";
import type { FooterFacts } from "../footer/items.ts";
import { fg } from "../views/themes.ts";

const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+))/g;
/** What the user has pasted since the last message. */
const pastes = new WeakMap<object, string[]>();

/** Lets the current session's sandbox ask and tell the user. */
export function connectSandbox(app: App): void {
  const { sandbox } = app.session;
  let queue: Promise<unknown> = Promise.resolve();
  sandbox.onNotice = (message) => {
    app.say(message, "warning");
    app.refresh();
  };
  // One question at a time, although calls run side by side.
  sandbox.ask = (request) => {
    const answer = queue.then(async () => (await import("./dialogs.ts")).askForGrant(app, request));
    queue = answer.catch(() => {});
    return answer;
  };
  sandbox.confirmUnconfined = async () => (await import("./dialogs.ts")).askWithoutSandbox(app);
  if (!pastes.has(app.screen.tui) && sandbox.label === "no sandbox") app.say(sandbox.problem ?? "", "warning");
  pastesOf(app);
}

function pastesOf({ screen: { tui } }: App): string[] {
  const pasted = pastes.get(tui) ?? [];
  if (!pastes.has(tui))
    tui.addInputListener((data) => {
      const text = pastedText(data);
      if (text?.includes("@")) pasted.push(text.trim());
      return undefined;
    });
  pastes.set(tui, pasted);
  return pasted;
}

/** Grants the paths that the user wrote with `@`. One that came within a pasted text is someone else's word. */
export function attachMentions(app: App, text: string): void {
  const { sandbox, cwd } = app.session;
  const pasted = pastesOf(app).splice(0);
  const paths = [...text.matchAll(MENTION)].flatMap(([mention, quoted, bare = ""]) => {
    if (pasted.some((paste) => paste !== mention && paste.includes(mention))) return [];
    const spellings = quoted ? [quoted] : [bare, bare.replace(/[.,;:!?)]+$/, "")];
    return (
      spellings
        .filter((one) => /[^/~.]/.test(one))
        .map((one) => resolvePath(one, cwd))
        .find(existsSync) ?? []
    );
  });
  sandbox.attach(paths);
}

export function sandboxItem({ session: { sandbox } }: FooterFacts): string {
  const label = oneLine(sandbox.label);
  return fg(/^(no sandbox|sandbox off)/.test(label) ? "warning" : "dim", label);
}
