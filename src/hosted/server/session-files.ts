// A session's files, as its user reads and changes them over HTTP.
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Environment } from "../../env/environment.ts";
import { createIsolatedEnvironment } from "../../env/sandbox/create-isolated.ts";
import { systemSandbox } from "../../env/sandbox/system/backend.ts";
import { Refusal } from "../../frontends/http/refusal.ts";
import { messageOf } from "../../util/text.ts";
import { type Archive, openArchive, storeObjects } from "../checkouts/archive.ts";
import * as states from "../checkouts/state.ts";
import { assertRepoAllowed } from "../sessions/create.ts";
import { isolationOf, userFolderMount } from "../sessions/place.ts";
import { claimWorkspace } from "../sessions/workspace.ts";
import { workspaceOf } from "../storage.ts";
import { profileOf } from "./access.ts";
import type { Call } from "./route.ts";
import { runCommand } from "./run-command.ts";

const MAX_FILE_MB = 100;
const MAX_LISTED = 200_000;

export interface Files {
  list(): Promise<{ path: string; size: number }[]>;
  read(path: string): Promise<Buffer>;
  /** Without `content`, the file is removed. */
  write(path: string, content?: Buffer): Promise<void>;
}

function assertFile<File extends { size: number }>(path: string, file: File | undefined, maxMb = Infinity): File {
  if (!file) throw new Refusal(404, `There is no file ${path}. In a checkout, ignored files are not kept.`);
  if (file.size > maxMb * 2 ** 20) throw new Refusal(413, `${path} is over the limit of ${maxMb} MB.`);
  return file;
}

export interface SavedCheckout {
  archive: Archive;
  state: states.LoggedState;
  /** Stores another state in its place. The session must be idle. */
  replace(next: states.CheckoutState, uploads?: string[]): Promise<void>;
}

export async function savedCheckout(call: Call): Promise<SavedCheckout> {
  const { host, backend, session, header } = call;
  assertRepoAllowed(states.sourceOf(header).repo, await profileOf(call));
  const state = states.assertSaved(states.lastState(header, (await backend.read(session)) ?? []));
  const archive = await openArchive(host, header);
  async function replace(next: states.CheckoutState, uploads: string[] = []): Promise<void> {
    await storeObjects(host, session.id, archive, next, state);
    const command = { type: "set_checkout", state: { ...states.plainState(next), uploads }, after: state.entryId };
    const response = await runCommand(call, command);
    if (!response.success) throw new Refusal(409, response.error);
  }
  return { archive, state, replace };
}

async function checkoutFiles(call: Call): Promise<Files> {
  const { archive, state, replace } = await savedCheckout(call);
  const find = (path: string) => archive.file(state.tree, path);
  return {
    list: async () => (await archive.files(state.tree)).map(({ path, size }) => ({ path, size })),
    read: async (path) => archive.checkedOut(state.tree, assertFile(path, await find(path), MAX_FILE_MB)),
    async write(path, content) {
      const old = content ? await find(path) : assertFile(path, await find(path));
      const tree = await (content
        ? archive.added(state.tree, path, content, old?.mode === "100755")
        : archive.edited(state.tree, [{ path }]));
      // One that is removed stays listed, since a commit may have it.
      const isIgnored = old ? state.ignored.includes(path) : await archive.isIgnored(tree, path);
      const ignored = [...state.ignored.filter((one) => one !== path), ...(isIgnored ? [path] : [])];
      await replace({ ...state, tree, ignored }, [path]);
    },
  };
}

/** Through a sandbox, since a command can turn any path into a link. */
function workspaceFiles(environment: Environment, cwd: string): Files {
  async function run(argv: string[]): Promise<string> {
    const program = await environment.spawn(argv, { cwd });
    program.stdin.end();
    const [output] = await Promise.all([buffer(program.stdout), buffer(program.stderr), program.exited]);
    return String(output);
  }
  async function find(path: string): Promise<{ size: number } | undefined> {
    const info = await environment.stat(join(cwd, path));
    return info?.kind === "file" ? info : undefined;
  }
  return {
    async list() {
      const script = `find . \\( -name .git -o -name node_modules \\) -prune -o -type f -printf '%s %P\\0' | head -zn ${MAX_LISTED + 1}`;
      const files = [...(await run(["sh", "-c", script])).matchAll(/(\d+) ([^\0]*)\0/g)];
      if (files.length > MAX_LISTED) throw new Refusal(413, `The workspace has over ${MAX_LISTED} files.`);
      return files
        .map(([, size, path = ""]) => ({ path, size: Number(size) }))
        .sort((a, b) => (a.path < b.path ? -1 : 1));
    },
    async read(path) {
      assertFile(path, await find(path), MAX_FILE_MB);
      return environment.readFile(join(cwd, path));
    },
    async write(path, content) {
      if (content)
        return environment.writeFile(join(cwd, path), content).catch((error) => {
          throw new Refusal(409, messageOf(error).replaceAll(`${cwd}/`, ""));
        });
      assertFile(path, await find(path));
      await run(["rm", "-f", "--", path]);
      if (await find(path)) throw new Refusal(409, `${path} could not be removed from ${dirname(path)}.`);
    },
  };
}

export async function withFiles<Result>(call: Call, work: (files: Files) => Promise<Result>): Promise<Result> {
  const { host, token, header } = call;
  if (header.hosted?.source) return work(await checkoutFiles(call));
  if (host.env) throw new Refusal(501, "This server runs tools in containers, and does not reach their files.");
  const cwd = workspaceOf(host, token.user);
  await claimWorkspace(host, token.user);
  if (systemSandbox(cwd).backend !== "bubblewrap")
    throw new Refusal(501, "This server cannot start a sandbox, so it gives files only of sessions with a repository.");
  // At the paths that the session's tools see, or the links that they make would lead nowhere.
  const isolation = { ...isolationOf(host, await profileOf(call)), ...userFolderMount(cwd, []) };
  const environment = createIsolatedEnvironment(cwd, isolation);
  return work(workspaceFiles(environment, environment.cwd ?? cwd)).finally(() => environment.dispose());
}
