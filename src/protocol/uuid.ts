/** Ids have to be distinct, not secret, and loading node:crypto would slow every start. */
export function randomHex(length: number): string {
  let hex = "";
  while (hex.length < length) hex += "0123456789abcdef".charAt(Math.random() * 16);
  return hex;
}

/** A UUID that sorts by the millisecond of its making. */
export function uuidv7(now = Date.now()): string {
  const time = now.toString(16).padStart(12, "0");
  const variant = "89ab"[Math.floor(Math.random() * 4)];
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomHex(3)}-${variant}${randomHex(3)}-${randomHex(12)}`;
}
