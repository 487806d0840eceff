import { CURRENT_SESSION_VERSION, type SessionHeader } from "../protocol/entries.ts";

export interface NewSessionOptions {
  id?: string;
  parentSession?: string;
}

/** Ids have to be distinct, not secret, and loading node:crypto would slow every start. */
export function randomHex(length: number): string {
  let hex = "";
  while (hex.length < length)
    hex += Math.floor(2 ** 32 * (1 + Math.random()))
      .toString(16)
      .slice(1);
  return hex.slice(0, length);
}

/** A version 7 UUID, which sorts by time. */
function newSessionId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  const variant = "89ab"[Math.floor(Math.random() * 4)];
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomHex(3)}-${variant}${randomHex(3)}-${randomHex(12)}`;
}

/** An id becomes part of a file name. */
export function assertValidSessionId(id: string): void {
  if (/^[a-z\d]([\w.-]{0,198}[a-z\d])?$/i.test(id)) return;
  throw new Error(
    `${JSON.stringify(id)} cannot be a session id. Use up to 200 letters and digits, with "-", "_" or "." between them.`,
  );
}

export function newHeader(cwd: string, { id = newSessionId(), parentSession }: NewSessionOptions = {}): SessionHeader {
  assertValidSessionId(id);
  const timestamp = new Date().toISOString();
  return {
    type: "session",
    version: CURRENT_SESSION_VERSION,
    id,
    timestamp,
    cwd,
    ...(parentSession && { parentSession }),
  };
}
