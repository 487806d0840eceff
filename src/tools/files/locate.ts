import { resolvePath } from "../../disk/paths.ts";
import type { Environment, FileInfo } from "../../env/environment.ts";
import type { ToolHost } from "../host.ts";

export interface Located {
  path: string;
  info: FileInfo;
}

/** The absolute paths that a model may mean, the literal one first. macOS names screenshots with characters few can type. */
function spellings(typed: string, cwd: string): string[] {
  if (/^[\w./-]+$/.test(typed)) return [resolvePath(typed, cwd)];
  const bare = typed.startsWith("file://")
    ? process.getBuiltinModule("node:url").fileURLToPath(typed)
    : typed.replace(/^@/, "");
  const plain = bare.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ");
  const fancy = [plain, plain.replace(/ (?=[AP]M\b)/gi, "\u202f"), plain.replaceAll("'", "\u2019")];
  const all = [typed, bare, ...fancy.flatMap((path) => [path, path.normalize("NFD"), path.normalize("NFC")])];
  return [...new Set(all)].map((path) => resolvePath(path, cwd));
}

const FROM_HOME = /^@?~(?=\/|$)/;

/** In a container or on another machine, `~` is the home folder there. */
async function withHomeOf(environment: Environment, typed: string): Promise<string> {
  const home = FROM_HOME.test(typed) && (await environment.home?.());
  return home ? typed.replace(FROM_HOME, () => home) : typed;
}

/** The absolute path, whether or not anything is there. */
export const placeOf = async (typed: string, { cwd, environment }: ToolHost): Promise<string> =>
  resolvePath(await withHomeOf(environment, typed), cwd);

export async function tryLocate(typed: string, { cwd, environment }: ToolHost): Promise<Located | undefined> {
  for (const path of spellings(await withHomeOf(environment, typed), cwd)) {
    const info = await environment.stat(path);
    if (info) return { path, info };
  }
  return undefined;
}

export async function locate(typed: string, host: ToolHost): Promise<Located> {
  const found = await tryLocate(typed, host);
  if (found) return found;
  const path = await placeOf(typed, host);
  const near = await (await import("./near-paths.ts")).nearPaths(path, host);
  const hint = near.length > 0 ? ` The nearest paths: ${near.join(", ")}` : "";
  const message = `${typed} does not exist (ENOENT${path === typed ? "" : `: ${path}`}).${hint}`;
  throw Object.assign(new Error(message), { code: "ENOENT" });
}

/** For the first look at a file that is to be changed, so that a refusal names the grant that would be enough. */
export async function beforeChange<Found>(look: Promise<Found>): Promise<Found> {
  try {
    return await look;
  } catch (error) {
    const { explainedForWriting } = await import("../../env/sandbox/denials.ts");
    if (error instanceof Error && !("code" in error)) error.message = explainedForWriting(error.message);
    throw error;
  }
}

/** Opening a FIFO or a device could wait, or go on, for ever. */
export function requireRegularFile(typed: string, { kind }: FileInfo): void {
  if (kind === "folder") throw new Error(`${typed} is a directory, not a file.`);
  if (kind === "special") throw new Error(`${typed} is not a regular file: it is a FIFO, a socket or a device.`);
}
