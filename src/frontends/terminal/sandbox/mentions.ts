import { existsSync } from "node:fs";
import { resolvePath } from "../../../disk/paths.ts";
import type { App } from "../app.ts";

const MENTION = /(?<=^|\s)@(?:"([^"\n]+)"|(\S+))/g;

/** Grants the paths that the user wrote with `@`. One that came within a pasted text is someone else's word. */
export function attachMentions(app: App, text: string): void {
  const { sandbox, cwd } = app.session;
  const pasted = app.screen.pastes.takeFor(text);
  const paths = [...text.matchAll(MENTION)].flatMap(([mention, quoted, bare = ""]) => {
    if (pasted.some((paste) => paste !== mention && paste.includes(mention))) return [];
    const spellings = quoted ? [quoted] : [bare, bare.replace(/[.,;:!?)]+$/, "")];
    const named = spellings.filter((one) => /[^/~.]/.test(one));
    return named.map((one) => resolvePath(one, cwd)).find(existsSync) ?? [];
  });
  sandbox.attach(paths);
}
