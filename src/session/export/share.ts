import { runProgram } from "../../disk/programs.ts";
import { type ReadonlySessionManager, SessionManager } from "../../log/session-manager.ts";
import { renderSession } from "./page.ts";

export interface ShareOptions {
  /** Asked before anything leaves the machine. */
  confirm(question: string): boolean | Promise<boolean>;
  /** Values to remove besides those that have a well-known shape or stand in a secret-looking variable. */
  secrets?: Iterable<string>;
  themeStyle?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

const REMOVED = "[secret removed]";
const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
/** A shorter value is more likely a word than a secret, and removing it would mangle the text. */
const SHORTEST_SECRET = 8;

const SHAPES = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(-----END [A-Z ]*PRIVATE KEY-----|$)/gs,
  /\b(sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|xai-|gsk_|hf_|npm_|AIza)(?=[\w-]{0,80}[A-Z\d])[\w-]{20,}/g,
  /\b(AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+/g,
  /(?<=\bBearer )[\w.~+/=-]{20,}/g,
  /(?<=:\/\/[^\s:@/]{0,100}:)[^\s@/]{1,200}(?=@)/g,
  /(?<=^(export )?[A-Z\d_]{0,60}(KEY|TOKEN|SECRET|PASSWORD)=["']?)[^\s"'$]{8,}/gm,
];

/** A copy of the session without secrets. It is cleaned before rendering, since highlighting can split a secret up. */
function withoutSecrets(log: ReadonlySessionManager, secrets: string[]): { copy: SessionManager; removed: number } {
  const known = secrets.filter((secret) => secret.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  let removed = 0;
  const remove = (): string => {
    removed++;
    return REMOVED;
  };
  const clean = (text: string): string =>
    [...known, ...SHAPES].reduce<string>((rest, secret) => rest.replaceAll(secret, remove), text);
  const cleaned = (value: any): any => {
    if (typeof value === "string") return clean(value);
    if (Array.isArray(value)) return value.map(cleaned);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [clean(key), cleaned(inner)]));
  };
  const copy = SessionManager.inMemory(log.getCwd(), undefined, cleaned([log.getHeader(), ...log.getEntries()]));
  const leafId = log.getLeafId();
  if (leafId) copy.branch(leafId);
  return { copy, removed };
}

async function createGist(page: string, { env, signal }: ShareOptions): Promise<string> {
  // gh makes a secret gist unless it is given --public.
  const command = ["gh", "gist", "create", "--filename", "session.html", "-"];
  const printed = await runProgram(command, { env, signal, input: page }).catch((error) => {
    signal?.throwIfAborted();
    if (error.code !== "ENOENT") throw new Error(`gh made no gist: ${error.stderr?.trim() || error.message}`);
    throw new Error("Sharing needs the GitHub CLI. Install it from https://cli.github.com and run `gh auth login`.");
  });
  const url = /https:\/\/\S+/.exec(printed)?.[0];
  if (!url) throw new Error("gh made no gist: it printed no address");
  return url;
}

/** Uploads the session's page as a secret gist, and returns its address; `undefined` if the user says no. */
export async function shareSession(log: ReadonlySessionManager, options: ShareOptions): Promise<string | undefined> {
  const variables = Object.entries(options.env ?? process.env).flatMap(([name, value]) =>
    value && SECRET_NAME.test(name) ? value : [],
  );
  const { copy, removed } = withoutSecrets(log, [...variables, ...(options.secrets ?? [])]);
  const page = renderSession(copy, options.themeStyle);
  const question =
    `Upload this session (${Math.ceil(Buffer.byteLength(page) / 1024)} KB, every branch) as a secret gist? Anyone with the link can read its ` +
    `prompts, files and command output. Known secrets removed: ${removed}; others may remain.`;
  return (await options.confirm(question)) ? createGist(page, options) : undefined;
}
