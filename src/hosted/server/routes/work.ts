// A session's files, and the ways to take its result out.

import { Refusal } from "../../../frontends/http/refusal.ts";
import { object, text } from "../../../protocol/schema.ts";
import { inTurnByKey } from "../../../util/in-turn.ts";
import { isRefName } from "../../checkouts/git.ts";
import { committed, push } from "../../checkouts/push.ts";
import { branchOf, type CheckoutState, sourceOf } from "../../checkouts/state.ts";
import { authorOf } from "../../sessions/create.ts";
import { assertAddsNoSecret, assertFileHasNoSecret, secretMask } from "../../sessions/secrets.ts";
import { profileOf } from "../access.ts";
import type { Call, Route } from "../route.ts";
import { savedCheckout, withFiles } from "../session-files.ts";

const FILE = { title: "File", ...object(["path", "size"], { path: text(), size: { type: "integer" } }) };
const DEFAULT_MESSAGE = "Apply the changes of a Rein session";
/** Uploads and pushes of one session that come together take turns, since each builds on the one before. */
const inTurn = inTurnByKey();

function pathOf({ params: { path = "" } }: Call): string {
  const isBad = (name: string): boolean => /^(|\.\.?|\.git)$|\0/i.test(name) || Buffer.byteLength(name) > 255;
  if (path.length > 1000 || path.split("/").some(isBad))
    throw new Refusal(400, 'A path starts at the workspace, as src/app.ts does, and has no part ".." or ".git".');
  return path;
}

/** A browser must not run what a model wrote as a page of this server. */
const download = (content: Buffer, type: string): Response =>
  new Response(content as Uint8Array<ArrayBuffer>, {
    headers: { "content-type": type, "x-content-type-options": "nosniff" },
  });

async function write(call: Call, content?: Buffer): Promise<object> {
  const path = pathOf(call);
  // A file that a command has given such a name can still be downloaded and removed.
  if (content && /[\p{Cc}\p{Zl}\p{Zp}]/u.test(path))
    throw new Refusal(400, "An upload's name cannot hold a line break or another control character. Rename it.");
  await inTurn(call.session.id, () => withFiles(call, (files) => files.write(path, content)));
  return { path, size: content?.length ?? 0 };
}

async function patchOf(call: Call): Promise<Response> {
  const { archive, state } = await savedCheckout(call);
  const [{ base }, revision] = [sourceOf(call.header), await archive.published(state)];
  const remedy = "Have the agent take it out, or have git ignore the file.";
  await assertAddsNoSecret(await profileOf(call), archive, { base, revision, remedy });
  return download(await archive.patch(base, revision), "text/x-diff");
}

/** Takes back the commit of a refused push, so that the next one can have another message. Not once a run has built on it. */
async function takeBack(call: Call, made: CheckoutState, before: CheckoutState): Promise<void> {
  const { state, replace } = await savedCheckout(call);
  if (state.uploads && state.head === made.head && state.tree === made.tree) await replace(before);
}

async function pushBranch(call: Call): Promise<object> {
  const { host, header, token } = call;
  const { branch = branchOf(header.id), message = DEFAULT_MESSAGE } = call.body;
  if (!isRefName(branch) || /^(HEAD$|refs\/)/.test(branch)) throw new Refusal(400, `"${branch}" cannot name a branch.`);
  if (!message.trim()) throw new Refusal(400, "A commit's message cannot be empty.");
  const { archive, state, replace } = await savedCheckout(call);
  const next = (await committed(archive, state, header.hosted?.author ?? authorOf(token), message)) ?? state;
  const { base } = sourceOf(header);
  if (next.head === base) throw new Refusal(409, "The session has changed nothing, so there is nothing to push.");
  const remedy = "Nothing was pushed. Have the agent take it out of the files, and of any commit that has it.";
  await assertAddsNoSecret(await profileOf(call), archive, { base, revision: next.head, remedy });
  const upload = await archive.committedAmong(state.ignored, base, next.head);
  if (upload)
    throw new Refusal(
      409,
      `A commit holds ${upload}, an upload that git ignored. Nothing was pushed. Have the agent take it out of every commit.`,
    );
  // First, so that a run's unfinished work is not pushed, and so that the next push adds to this commit.
  await replace(next);
  await push(host, archive, header, next.head, branch).catch(async (error) => {
    // After any other failure, the commit may have arrived.
    if (next !== state && error.status === 409) await takeBack(call, next, state).catch(() => {});
    throw error;
  });
  return { branch, commit: next.head };
}

export const workRoutes: Route[] = [
  {
    id: "patch",
    method: "GET",
    path: "/sessions/{session}/patch",
    summary: "All that the session has changed in its checkout, committed or not, for git apply",
    right: "read files",
    response: "text/x-diff",
    handle: patchOf,
  },
  {
    id: "push",
    method: "POST",
    path: "/sessions/{session}/push",
    summary: "Commit what is not committed, and send the commits to a new branch",
    right: "push",
    body: object([], {
      branch: text("A new branch, or one that this session has pushed"),
      message: text("For what is not committed yet"),
    }),
    response: { title: "Push", ...object(["branch", "commit"], { branch: text(), commit: text() }) },
    handle: (call) => inTurn(call.session.id, () => pushBranch(call)),
  },
  {
    id: "list_files",
    method: "GET",
    path: "/sessions/{session}/files",
    summary: "The session's files",
    right: "read files",
    response: object(["files"], { files: { type: "array", items: FILE } }),
    async handle(call) {
      const mask = secretMask(await profileOf(call));
      const files = await withFiles(call, (files) => files.list());
      return { files: files.map(({ path, size }) => ({ path: mask(path), size })) };
    },
  },
  {
    id: "read_file",
    method: "GET",
    path: "/sessions/{session}/files/{path}",
    summary: "A file's content",
    right: "read files",
    response: "application/octet-stream",
    async handle(call) {
      const path = pathOf(call);
      const content = await withFiles(call, (files) => files.read(path));
      assertFileHasNoSecret(await profileOf(call), path, content);
      return download(content, "application/octet-stream");
    },
  },
  {
    id: "write_file",
    method: "PUT",
    path: "/sessions/{session}/files/{path}",
    summary: "Upload a file, under a name without control characters",
    right: "change files",
    body: "bytes",
    response: FILE,
    handle: (call) => write(call, call.body),
  },
  {
    id: "delete_file",
    method: "DELETE",
    path: "/sessions/{session}/files/{path}",
    summary: "Remove a file",
    right: "change files",
    response: FILE,
    handle: (call) => write(call),
  },
];
