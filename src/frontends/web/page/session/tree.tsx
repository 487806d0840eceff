import type { OutlinePoint } from "../../../../protocol/transcript.ts";
import { attempt, choose } from "../parts/dialogs.tsx";
import { ago } from "../parts/format.ts";
import { Empty, useLoaded } from "../parts/loading.tsx";
import { Rows } from "../parts/windowed.tsx";
import { command } from "../state/api.ts";
import { giveBack } from "../state/outbox.ts";
import { go, sessionLink } from "../state/route.ts";
import { offers } from "../state/server.ts";
import { fork, promptAt, putBack } from "./actions.ts";
import type { OpenSession } from "./open-session.ts";

async function act(session: OpenSession, { id, endId, title, isPrompt }: OutlinePoint): Promise<void> {
  async function move(entryId: string): Promise<void> {
    const prompt = isPrompt && entryId === id ? await promptAt(session, id) : undefined;
    const { editorText, cancelled } = await session.run("navigate_tree", { entryId });
    if (cancelled) throw new Error("An extension refused the move.");
    giveBack(session.id, [editorText], prompt?.images);
    go(sessionLink(session.id));
  }
  const action = await choose(`Go to this point\n${title}`, [
    ["Go on after it, with the files as they are", () => move(endId)],
    offers("restore") && [
      "Go on after it, with the files as they were",
      () => putBack(session, "restore", { entryId: endId }),
    ],
    isPrompt && ["Edit this prompt, on a new branch", () => move(id)],
    isPrompt && ["Fork a new session from this prompt", () => fork(session, id)],
  ]);
  await action?.();
}

/** The columns in which a line enters a row from above, and those in which one leaves it below. */
type Lines = { above: number[]; below: number[] };

const DEEPEST = 8;

function linesOf(points: OutlinePoint[]): Lines[] {
  const all: Lines[] = [];
  let below: number[] = [];
  for (const { depth, startsBranch } of points.toReversed()) {
    const above = [...new Set([...below.filter((column) => column < depth), depth - Number(startsBranch)])];
    all.push({ above, below });
    below = above;
  }
  return all.reverse().map((lines, index) => (index ? lines : { ...lines, above: [] }));
}

function Graph({ point: { depth, startsBranch }, above, below }: Lines & { point: OutlinePoint }) {
  const x = (column: number): number => 14 + 20 * Math.min(column, DEEPEST);
  const strokes = [
    ...above.map((column) => `M${x(column)} 0v${below.includes(column) || column === depth ? 18 : 8}`),
    ...below.map((column) => `M${x(column)} 18v38`),
    startsBranch ? `M${x(depth - 1)} 8q0 10 10 10H${x(depth)}` : "",
  ];
  return (
    <svg width={x(depth) + 8} height="56" aria-hidden="true">
      <path d={strokes.join("")} />
      <circle cx={x(depth)} cy="18" r="4" />
    </svg>
  );
}

export function Tree({ session }: { session: OpenSession }) {
  const load = () => command<{ points: OutlinePoint[] }>(session.id, "get_outline");
  const { data, standIn } = useLoaded("the tree", load, [session.revision.value]);
  if (!data) return standIn;
  const { points } = data;
  const lines = linesOf(points);
  if (!points.length)
    return (
      <Empty title="No prompts yet">
        <p>Each prompt becomes a point that you can go back to or fork from.</p>
      </Empty>
    );
  const here = points.findLast(({ isActive }) => isActive);
  const row = (point: OutlinePoint, lines: Lines) => (
    <button
      key={point.id}
      type="button"
      class={point.isActive ? "point active" : "point"}
      style={{ "--depth": Math.min(point.depth, DEEPEST) }}
      aria-current={point === here ? "step" : undefined}
      onClick={attempt(() => act(session, point))}
    >
      <Graph point={point} {...lines} />
      <span class="line">
        <span class="title">{point.title}</span>
        {point.label && <mark>{point.label}</mark>}
        {point === here && <span class="tag">You are here</span>}
        <time class="note">{ago(point.timestamp)}</time>
      </span>
      <span class="note">{point.reply ?? (point.isPrompt && "No reply")}</span>
    </button>
  );
  return (
    <div class="scroller">
      <div class="column tree">
        <p class="note">Choose a point to go on from. Every branch is kept.</p>
        <Rows to={points.length} rowHeight={56}>
          {(from, to) => points.slice(from, to).map((point, index) => row(point, lines[from + index] as Lines))}
        </Rows>
      </div>
    </div>
  );
}
