import type { FileInfo } from "../../env/environment.ts";
import type { Conversation, ToolHost } from "../host.ts";

/** What the model knew of a file, and when. */
interface Sighting {
  fingerprint: string;
  time: number;
}

/** Files up to this size are read in one piece, and recognised by their content. */
export const SMALL_FILE_BYTES = 1 << 20;

const sightings = new WeakMap<Conversation, Map<string, Sighting>>();

function fingerprintOf(info: FileInfo, bytes: Uint8Array | undefined): string {
  if (!bytes || bytes.length > SMALL_FILE_BYTES) return `${info.size} at ${info.changedAt}`;
  // FNV-1a. It only has to notice an accident, and node:crypto takes milliseconds to load.
  let hash = 0x811c9dc5;
  for (let index = 0; index < bytes.length; index++) hash = Math.imul(hash ^ (bytes[index] as number), 0x01000193);
  return `${bytes.length} as ${hash}`;
}

export function markSeen({ conversation }: ToolHost, info: FileInfo | undefined, bytes?: Uint8Array): void {
  if (!conversation || !info) return;
  const files = sightings.get(conversation) ?? new Map<string, Sighting>();
  files.set(info.identity, { fingerprint: fingerprintOf(info, bytes), time: Date.now() });
  sightings.set(conversation, files);
}

/** Whether the model knows a file as it is now, from this run or from the log. */
export async function knowledgeOf(
  host: ToolHost,
  info: FileInfo,
  bytes: Buffer | undefined,
): Promise<"current" | "stale" | "none"> {
  const { conversation } = host;
  if (!conversation) return "none";
  const sighting = sightings.get(conversation)?.get(info.identity);
  if (sighting?.fingerprint === fingerprintOf(info, bytes)) return "current";
  const { lastLogged } = await import("./seen-in-log.ts");
  const logged = await lastLogged(conversation.messages(), info.identity, host);
  if (!logged) return sighting ? "stale" : "none";
  if (bytes && logged.text === bytes.toString()) return "current";
  // This run's own record is exact, so only an attachment made after it can overrule it.
  if (sighting && !(logged.attached && logged.time > sighting.time)) return "stale";
  return Math.floor(info.changedAt) <= logged.time ? "current" : "stale";
}

/** After an edit: the model knows the result only if it knew the file before. */
export function carrySeen(host: ToolHost, before: [FileInfo, Buffer], after: [FileInfo | undefined, Buffer]): void {
  const sighting = host.conversation && sightings.get(host.conversation)?.get(before[0].identity);
  if (sighting?.fingerprint === fingerprintOf(...before)) markSeen(host, ...after);
}
