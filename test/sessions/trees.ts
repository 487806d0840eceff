import fc from "fast-check";
import { assistant, calling, result, usage, user } from "./records.ts";

const STEPS = {
  prompt: (log, text) => log.appendMessage(user(text)),
  reply: (log, text, n) => log.appendMessage(assistant(text, { model: `m${n % 3}` })),
  tool: (log, text, n) => [calling(`c${n}`), result(`c${n}`, text)].map((message) => log.appendMessage(message)),
  system: (log, text, n) =>
    log.appendMessage({
      role: "system",
      content: n % 2 ? text : "",
      sections: { [`s${n % 2}`]: n % 3 ? text : null },
      timestamp: 1,
    }),
  custom: (log, text) => log.appendCustomEntry("state", { text }),
  note: (log, text) => log.appendCustomMessageEntry("note", text, true, { text }),
  model: (log, _, n) => log.appendModelChange("p", `m${n % 3}`),
  level: (log, _, n) => log.appendThinkingLevelChange(["low", "high"][n % 2]),
  usage: (log) => log.appendUsage("warm", "p", "m", usage()),
  name: (log, text) => log.appendSessionInfo(text),
  label: (log, text, n) => withAny(log.getEntries(), n, (id) => log.appendLabelChange(id, n % 4 ? text : undefined)),
  move: (log, _, n) => withAny(log.getEntries(), n, (id) => log.branch(id)),
  root: (log, _, n) => n % 4 === 0 && log.resetLeaf(),
  leave: (log, text, n) => withAny(log.getEntries(), n, (id) => log.branchWithSummary(id, text)),
  compact: (log, text, n) =>
    withAny([...log.getBranch(), { id: null }, { id: "gone" }], n, (id) => log.appendCompaction(text, id, 9)),
  edit(log, text, n) {
    const editable = log
      .getBranch()
      .filter((e) => e.type === "custom_message" || (e.message && e.message.role !== "system"));
    withAny(editable, n, (id) => log.appendContextEdit(id, n % 3 ? { content: text } : null));
  },
};

const withAny = (entries, n, use) => entries.length > 0 && use(entries[n % entries.length].id);

export const steps = fc.array(
  fc.tuple(fc.constantFrom(...Object.keys(STEPS), "prompt", "reply", "tool"), fc.nat(999)),
  { maxLength: 60, size: "max" },
);

/** Grows a tree with branches, compactions and edits, through the API that Rein and pi share. */
export function grow(log, plan, { padding = "", afterEach = () => {} } = {}) {
  log.appendMessage(user("start"));
  for (const [index, [step, n]] of plan.entries()) {
    STEPS[step](log, `${step} ${index} é\u2028${padding}`.trim(), n);
    afterEach();
  }
  // A file records its leaf only by what was written last.
  log.appendMessage(user("end"));
  return log;
}

const plain = (value) => JSON.parse(JSON.stringify(value));
const shape = (node) => [node.entry.id, node.label ?? null, node.children.map(shape)];

/** All that a program can learn of a session, the cheap questions first. */
export const view = (log) =>
  plain({
    context: log.buildSessionContext(),
    sources: log.buildContextEntries().map((entry) => entry.id),
    name: log.getSessionName(),
    leaf: log.getLeafId(),
    branch: log.getBranch().map((entry) => entry.id),
    tree: log.getTree().map(shape),
    entries: log.getEntries(),
  });
