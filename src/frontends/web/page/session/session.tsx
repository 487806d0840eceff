import { useEffect, useMemo } from "preact/hooks";
import { Changes } from "../changes/changes.tsx";
import { attempt, choose } from "../parts/dialogs.tsx";
import { BackLink, Icon, IconButton } from "../parts/icons.tsx";
import { Empty, Failed, Loading } from "../parts/loading.tsx";
import { route, sessionLink } from "../state/route.ts";
import { account, branchOf, lastName, projectOf, titleOf } from "../state/server.ts";
import { closeSession, pageCommands } from "./actions.ts";
import { Conversation } from "./conversation.tsx";
import { Dock, Questions } from "./dock.tsx";
import { OpenSession } from "./open-session.ts";
import { Tree } from "./tree.tsx";

const VIEWS = { "": "Conversation", changes: "Changes", tree: "Tree" };
const IN_MENU = ["name", "model", "thinking", "compact", "undo", "redo", "jobs"];

async function showMenu(session: OpenSession): Promise<void> {
  const rows = pageCommands().filter(({ name }) => IN_MENU.includes(name));
  const run = await choose<(session: OpenSession) => unknown>("This session", [
    ...rows.map(({ description, run }): [string, typeof run] => [description, run]),
    account.value?.serves === "machine" && ["Close it, so that a terminal can open it", closeSession],
  ]);
  await run?.(session);
}

function Header({ session }: { session: OpenSession }) {
  const summary = session.summary.value;
  // Where a change of view took the focused control away, the next Tab would start at the list of sessions.
  useEffect(() => {
    if (route.value.view && document.activeElement === document.body)
      document.querySelector<HTMLElement>(".bar .tabs [aria-current]")?.focus();
  }, [route.value.view]);
  return (
    <header class="bar">
      <BackLink />
      <div class="heading">
        <h1>{summary ? titleOf(summary) : "Session"}</h1>
        {summary && (
          <p class="note place">
            <span title={projectOf(summary)}>
              <Icon name="folder" /> {lastName(projectOf(summary))}
            </span>
            {branchOf(summary) && (
              <span>
                <Icon name="branch" /> {branchOf(summary)}
              </span>
            )}
          </p>
        )}
      </div>
      <nav class="tabs" aria-label="Views">
        {Object.entries(VIEWS).map(([view, label]) => (
          <a href={sessionLink(session.id, view)} aria-current={view === route.value.view ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <IconButton icon="more" label="More" onClick={attempt(() => showMenu(session))} />
    </header>
  );
}

function Body({ session }: { session: OpenSession }) {
  const { view } = route.value;
  const problem = session.problem.value;
  if (problem?.isMissing)
    return (
      <Empty title="There is no such session">
        <p>It may have been deleted, or belong to someone else.</p>
        <a href="#/">See your sessions</a>
      </Empty>
    );
  if (problem) return <Failed what="the session" error={problem.message} retry={() => session.refresh()} />;
  if (!session.summary.value) return <Loading what="the session" />;
  const View = view === "changes" ? Changes : view === "tree" ? Tree : Conversation;
  return (
    <>
      <View session={session} />
      <div class="dock column">
        <Questions session={session} />
        {View === Conversation && <Dock session={session} />}
      </div>
    </>
  );
}

export function SessionScreen({ id }: { id: string }) {
  const session = useMemo(() => new OpenSession(id), []);
  useEffect(() => () => session.close(), []);
  return (
    <>
      <Header session={session} />
      <Body session={session} />
    </>
  );
}
