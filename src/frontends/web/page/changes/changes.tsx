import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { WorkspaceDiff } from "../../../../session/checkpoints/types.ts";
import { counted } from "../../../../util/text.ts";
import { CHANGED_ELSEWHERE } from "../../../restore-report.ts";
import { attempt } from "../parts/dialogs.tsx";
import { IconButton } from "../parts/icons.tsx";
import { Empty, Loading, useLoaded } from "../parts/loading.tsx";
import { Rows, WhenNear } from "../parts/windowed.tsx";
import { putBack } from "../session/actions.ts";
import type { OpenSession } from "../session/open-session.ts";
import { command } from "../state/api.ts";
import { kept } from "../state/kept.ts";
import { post } from "../state/outbox.ts";
import { go, route, sessionLink } from "../state/route.ts";
import { account, offers } from "../state/server.ts";
import { type Comments, commentsOf, promptOf } from "./comments.tsx";
import { discard, downloadPatch, merge, push, type Worktree } from "./deliver.ts";
import { Diff, ROW_HEIGHT } from "./diff.tsx";
import { tally } from "./patch.ts";

type File = WorkspaceDiff["files"][number] & ReturnType<typeof tally>;

const FILES_AT_ONCE = 50;
const prefersSplit = kept("split", false);

async function load(
  { id }: OpenSession,
  scope: string,
): Promise<{ files: File[]; worktree?: Worktree; leftOut: number; hasMoved?: boolean }> {
  const worktree = offers("get_worktree") ? await command(id, "get_worktree") : undefined;
  const {
    files,
    leftOut = [],
    hasMoved,
  } = await (worktree && scope === "session" ? command(id, "get_worktree_diff") : command(id, "get_diff", { scope }));
  return {
    worktree,
    hasMoved,
    leftOut: leftOut.length,
    files: files.map((file: File) => ({ ...file, ...tally(file.patch) })),
  };
}

const Tally = ({ added, removed }: { added: number; removed: number }) => (
  <span class="tally">
    {added > 0 && <span class="plus">+{added}</span>} {removed > 0 && <span class="minus">−{removed}</span>}
  </span>
);

function FileDiff({ file, comments, isChosen }: { file: File; comments: Comments; isChosen: boolean }) {
  const ref = useRef<HTMLElement>(null);
  const size = useMemo(() => ({ height: file.lines * ROW_HEIGHT }), []);
  useEffect(() => void (isChosen && ref.current?.scrollIntoView()), [isChosen]);
  const isSplit = prefersSplit.value && file.change === "changed" && innerWidth > 760;
  return (
    <section class="file" ref={ref} aria-label={file.path}>
      <h2>
        <code>{file.path}</code> {file.change !== "changed" && <span class="tag">{file.change}</span>}{" "}
        <Tally {...file} />
      </h2>
      <WhenNear size={size}>
        {() => <Diff path={file.path} patch={file.patch} isSplit={isSplit} comments={comments} />}
      </WhenNear>
    </section>
  );
}

function Files({ files, comments, linkTo }: { files: File[]; comments: Comments; linkTo(file: File): string }) {
  const chosen = files.find(({ path }) => path === route.value.query.get("file"));
  const start = Math.floor(Math.max(0, files.indexOf(chosen as File)) / FILES_AT_ONCE) * FILES_AT_ONCE;
  const next = files[start + FILES_AT_ONCE];
  const link = (file: File) => (
    <a href={linkTo(file)} title={file.path} class={file.change} aria-current={file === chosen ? "true" : undefined}>
      <span class="path">
        <bdi>{file.path}</bdi>
      </span>
      <Tally {...file} />
    </a>
  );
  return (
    <div class="files">
      <nav class="scroller" aria-label="Changed files">
        <Rows to={files.length} rowHeight={30}>
          {(from, to) => files.slice(from, to).map(link)}
        </Rows>
      </nav>
      <div class="scroller diffs">
        {files.slice(start, start + FILES_AT_ONCE).map((file) => (
          <FileDiff key={file.path} file={file} comments={comments} isChosen={file === chosen} />
        ))}
        {next && (
          <a class="button" href={linkTo(next)}>
            Next files
          </a>
        )}
      </div>
    </div>
  );
}

/** `children` are the ways to take the changes, which are offered while nothing is left to say about them. */
function Review({
  session,
  comments,
  children,
}: {
  session: OpenSession;
  comments: Comments;
  children: ComponentChildren;
}) {
  const written = comments.value.filter(({ text }) => text.trim());
  function send(): void {
    post(session.id, "prompt", { message: promptOf(written), streamingBehavior: "followUp" });
    comments.value = [];
    go(sessionLink(session.id));
  }
  return (
    <div class="review">
      <span class="note">
        {written.length ? counted(written.length, "comment") : "Choose a line to comment on it."}
      </span>
      {written.length > 0 ? (
        <button type="button" class="primary" onClick={send}>
          Send to the agent
        </button>
      ) : (
        children
      )}
    </div>
  );
}

export function Changes({ session }: { session: OpenSession }) {
  if (!account.value) return <Loading what="the changes" />;
  if (account.value.serves || session.summary.value?.repo) return <RecordedChanges session={session} />;
  return (
    <Empty title="This session has no repository">
      <p>A server records changes only in a session that was started with one.</p>
      <a href="#/new">Start a session</a>
    </Empty>
  );
}

function RecordedChanges({ session }: { session: OpenSession }) {
  const scope = route.value.query.get("scope") === "prompt" ? "prompt" : "session";
  const { data, standIn } = useLoaded("the changes", () => load(session, scope), [session.revision.value, scope]);
  const { files = [], worktree, leftOut, hasMoved } = data ?? {};
  const comments = commentsOf(session.id);
  const linkTo = (query: Record<string, string>): string => sessionLink(session.id, "changes", { scope, ...query });
  const sum = (part: "added" | "removed"): number => files.reduce((sum, file) => sum + file[part], 0);
  const button = (label: string, work: () => unknown, kind?: string) => (
    <button type="button" class={kind} disabled={session.isBusy} onClick={attempt(work)}>
      {label}
    </button>
  );
  return (
    <div class="changes">
      <div class="toolbar">
        <select
          aria-label="Which changes"
          value={scope}
          onChange={({ currentTarget }) => go(linkTo({ scope: currentTarget.value }))}
        >
          <option value="session">All changes</option>
          <option value="prompt">Last prompt</option>
        </select>
        <span class="note total">
          {files.length > 0 && counted(files.length, "file")} <Tally added={sum("added")} removed={sum("removed")} />
          {!!leftOut && ` · ${counted(leftOut, "path")} not recorded`}
        </span>
        <div class="tabs wide-only">
          {["Unified", "Side by side"].map((label, index) => (
            <button
              type="button"
              aria-pressed={prefersSplit.value === Boolean(index)}
              onClick={() => {
                prefersSplit.value = Boolean(index);
              }}
            >
              {label}
            </button>
          ))}
        </div>
        <IconButton
          icon="download"
          kind=""
          label="Download the patch"
          disabled={!files.length}
          onClick={attempt(() => downloadPatch(session))}
        />
        {offers("undo") && (
          <IconButton
            icon="undo"
            kind=""
            label="Undo the last prompt"
            onClick={attempt(() => putBack(session, "undo"))}
          />
        )}
      </div>
      {!data ? (
        standIn
      ) : files.length ? (
        <Files files={files} comments={comments} linkTo={({ path }) => linkTo({ file: path })} />
      ) : hasMoved ? (
        <Empty title="No changes in this folder">
          <p>{CHANGED_ELSEWHERE}</p>
        </Empty>
      ) : (
        <Empty title={scope === "prompt" ? "No changes by the last prompt" : "No changes by this session"}>
          <p>Files that the agent changes show up here, for you to review and comment on.</p>
          {scope === "prompt" ? (
            <a href={linkTo({ scope: "session" })}>Show all changes</a>
          ) : (
            account.value?.serves && (
              <p>
                The folder may still hold other edits. A fork leaves the files as they are, and edits from later in the
                original session show there.
              </p>
            )
          )}
        </Empty>
      )}
      {(files.length > 0 || comments.value.length > 0 || worktree) && (
        <Review session={session} comments={comments}>
          {worktree && button("Discard", () => discard(session, worktree))}
          {worktree &&
            scope === "session" &&
            files.length > 0 &&
            button(
              "Merge",
              () =>
                merge(
                  session,
                  worktree,
                  files.map(({ path }) => path),
                ),
              "primary",
            )}
          {session.summary.value?.repo && button("Push", () => push(session), "primary")}
        </Review>
      )}
    </div>
  );
}
