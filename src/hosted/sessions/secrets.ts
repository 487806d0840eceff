// A profile's secrets. Commands get them, and a file that a command has written one into does not leave the server.
import { asText } from "../../env/secrets/bytes.ts";
import { KnownSecrets } from "../../env/secrets/known.ts";
import { maskSpans } from "../../env/secrets/mask.ts";
import { Refusal } from "../../frontends/http/refusal.ts";
import type { Archive, GitObject } from "../checkouts/archive.ts";
import type { Profile } from "../types.ts";

/** A shorter value would be masked in ordinary text too. */
const MIN_SECRET_LENGTH = 8;
const MIN_LINE_LENGTH = 16;

/** The profile's secrets with their values. Throws where one is missing. */
export function secretsOf({ secrets = [] }: Profile): Record<string, string> {
  const pairs = Array.isArray(secrets) ? secrets.map((name) => [name, process.env[name]]) : Object.entries(secrets);
  for (const [name, value] of pairs) {
    if (!value) throw new Error(`The profile's secret ${name} is not set. Set it for every server and worker.`);
    if (value.trim().length < MIN_SECRET_LENGTH)
      throw new Error(
        `The profile's secret ${name} is too short to be masked. If it is no secret, move it to "variables".`,
      );
  }
  return Object.fromEntries(pairs);
}

/** What gives a secret away: its value, and each long line of it but a PEM file's first and last. */
export function partsOf(value: string): string[] {
  const lines = value.split("\n").map((line) => line.trim());
  return [value.trim(), ...lines.filter((line) => line.length >= MIN_LINE_LENGTH && !/^-----[A-Z ]+-----$/.test(line))];
}

function knownSecrets(profile: Profile): [name: string, known: KnownSecrets][] {
  return Object.entries(secretsOf(profile)).map(([name, value]) => {
    const known = new KnownSecrets();
    for (const part of partsOf(value)) known.addValue(part);
    return [name, known];
  });
}

/** Masks the profile's secrets in a text, such as a file's name, where no session is open to do so. */
export function secretMask(profile: Profile): (text: string) => string {
  const secrets = knownSecrets(profile);
  return (text) => secrets.reduce((masked, [, known]) => maskSpans(masked, known.find(masked, false)), text);
}

function valuesIn(known: KnownSecrets, content: Buffer): string[] {
  const { text } = asText(content);
  return [...new Set(known.find(text, false).map(({ start, end }) => text.slice(start, end)))];
}

export function assertFileHasNoSecret(profile: Profile, path: string, content: Buffer): void {
  const [name] = knownSecrets(profile).find(([, known]) => valuesIn(known, content).length) ?? [];
  if (name) throw new Refusal(409, `${path} holds the secret ${name}, so it cannot be downloaded.`);
}

function placeOf({ type, id, path }: GitObject): string {
  if (type === "blob") return path;
  return type === "tree" ? `A name in ${path || "the top folder"}` : `The message of commit ${id.slice(0, 8)}`;
}

/**
 * Throws where a tree, or a commit with its history, adds a secret to `base`. One that the file had there is the
 * repository's own.
 */
export async function assertAddsNoSecret(
  profile: Profile,
  archive: Archive,
  { base, revision, remedy }: Record<"base" | "revision" | "remedy", string>,
): Promise<void> {
  const secrets = knownSecrets(profile);
  for (const object of secrets.length ? await archive.objects([revision], [base]) : []) {
    for (const [name, known] of secrets) {
      const values = valuesIn(known, object.content);
      if (!values.length) continue;
      const original = object.type === "blob" && (await archive.file(base, object.path));
      const had = original ? valuesIn(known, await archive.read(original)) : [];
      if (values.every((value) => had.includes(value))) continue;
      throw new Refusal(409, `${secretMask(profile)(placeOf(object))} holds the secret ${name}. ${remedy}`);
    }
  }
}
