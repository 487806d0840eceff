// What the user has typed, from the first letter until the server has it.
import type { Signal } from "@preact/signals";
import type { ImageContent } from "../../../../protocol/messages.ts";
import { toast } from "../parts/dialogs.tsx";
import { command, newKey, nextTry, Refusal } from "./api.ts";
import { kept } from "./kept.ts";

export interface Unsent {
  key: string;
  sessionId: string;
  type: string;
  fields: { message?: string; images?: ImageContent[] } & Record<string, unknown>;
}

export const outbox = kept<Unsent[]>("outbox", []);
export const draftOf = (id: string): Signal<string> => kept(`draft ${id}`, "");
export const imagesOf = (id: string): Signal<ImageContent[]> => kept<ImageContent[]>(`images ${id}`, []);

/** Puts texts and images into the composer, before what is there. */
export function giveBack(id: string, texts: (string | undefined)[], attached: ImageContent[] = []): void {
  const [draft, images] = [draftOf(id), imagesOf(id)];
  draft.value = [...texts, draft.value].filter(Boolean).join("\n\n");
  const missing = attached.filter(({ data }) => !images.value.some((image) => image.data === data));
  if (missing.length) images.value = [...missing, ...images.value];
}

/** Sends a command after the session's earlier ones. Its key lets any tab try again without it being done twice. */
export function post(sessionId: string, type: string, fields: Unsent["fields"]): void {
  outbox.value = [...outbox.value, { key: newKey(), sessionId, type, fields }];
}

const sending = new Set<string>();

/** The user can sign in again, and a compaction ends. A slash command is refused for as long as the whole run lasts. */
const mayPass = ({ status }: Refusal, { streamingBehavior, message }: Unsent["fields"]): boolean =>
  status === 401 || (status === 409 && Boolean(streamingBehavior) && !message?.startsWith("/"));

async function deliver({ key, sessionId, type, fields }: Unsent): Promise<void> {
  const isWaiting = (): boolean => outbox.value.some((unsent) => unsent.key === key);
  sending.add(sessionId);
  while (isWaiting()) {
    try {
      await command(sessionId, type, fields, key);
      break;
    } catch (error) {
      if (error instanceof Refusal && !mayPass(error, fields)) {
        if (isWaiting()) takeBack(sessionId, error);
        break;
      }
      await nextTry(1000);
    }
  }
  sending.delete(sessionId);
  outbox.value = outbox.value.filter((unsent) => unsent.key !== key);
}

/** What came after a refused command may depend on it, so none of it is sent. */
function takeBack(sessionId: string, { status, message }: Refusal): void {
  const mine = outbox.value.filter((unsent) => unsent.sessionId === sessionId);
  outbox.value = outbox.value.filter((unsent) => !mine.includes(unsent));
  // A session that is gone has no composer.
  const draft = status === 404 ? "new" : sessionId;
  giveBack(
    draft,
    mine.map(({ fields }) => fields.message),
    mine.flatMap(({ fields }) => fields.images ?? []),
  );
  toast(`Not sent. ${message}${draft === "new" ? " The message is kept under New session." : ""}`, { isError: true });
}

export function keepSending(): void {
  outbox.subscribe((all) => {
    for (const unsent of all) if (!sending.has(unsent.sessionId)) void deliver(unsent);
  });
}
