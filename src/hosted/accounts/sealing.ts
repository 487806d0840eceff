import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import { join } from "node:path";
import { readText, writeAtomically } from "../../disk/text-file.ts";
import { Refusal } from "../refusal.ts";

const CIPHER = "aes-256-gcm";
const MIN_SECRET_LENGTH = 32;

/** The secret of a server without a database, made on first use. */
export function secretIn(dir: string): string {
  const path = join(dir, "secret");
  const secret = readText(path);
  if (secret) return secret.trim();
  writeAtomically(path, randomBytes(32).toString("hex"));
  return secretIn(dir);
}

/** Each `owner` has a key of its own, so a sealed text that is moved to another opens nowhere. */
function keyFor(secret: string | undefined, owner: string): Buffer {
  if (secret && secret.length >= MIN_SECRET_LENGTH) return Buffer.from(hkdfSync("sha256", secret, "rein", owner, 32));
  throw new Refusal(
    501,
    `Users' keys need REIN_SECRET: the operator sets the same ${MIN_SECRET_LENGTH} or more random characters on every server and worker.`,
  );
}

export function seal(text: string, secret: string | undefined, owner: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, keyFor(secret, owner), nonce);
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return `1.${Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64")}`;
}

export function unseal(sealed: string, secret: string | undefined, owner: string): string {
  const bytes = Buffer.from(sealed.slice(2), "base64");
  const cipher = createDecipheriv(CIPHER, keyFor(secret, owner), bytes.subarray(0, 12));
  try {
    cipher.setAuthTag(bytes.subarray(12, 28));
    return Buffer.concat([cipher.update(bytes.subarray(28)), cipher.final()]).toString();
  } catch {
    throw new Refusal(409, `The key ${owner} was saved under another REIN_SECRET. Save it again, or delete it.`);
  }
}
