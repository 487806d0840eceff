// Two invariants, in any order of events: undo restores exactly what the agent changed, and no content that existed
// before an undo is unrecoverable after it.
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratch, writeFiles } from "../support/scratch.ts";
import { disk, failAfter } from "./faulty-disk.ts";
import { differences, isGit, openSession, shell, Workspace } from "./simulation.ts";

vi.mock("node:fs", async (original) => (await import("./faulty-disk.ts")).withFaults(await original()));
const fs = process.getBuiltinModule("node:fs");
const realTimeout = setTimeout;
const pause = (ms) => new Promise((resolve) => realTimeout(resolve, ms));

const file = fc.constantFrom("a", "b", "new", "d/a", "d/e/a", ".env", "var/db");
const fileAct = fc.oneof(
  { weight: 6, arbitrary: fc.record({ kind: fc.constantFrom("append", "replace", "remove", "chmod"), path: file }) },
  fc.record({ kind: fc.constant("link"), path: file }),
  fc.record({ kind: fc.constant("move"), path: file, to: file }),
  fc.constantFrom({ kind: "remove", path: "d" }, { kind: "move", path: "d", to: "lib" }),
);
const git = (...scripts) => fc.constantFrom(...scripts).map((script) => ({ kind: "git", script }));
const COMMIT = "git add -A; git commit -qm $N";
const userAct = fc.oneof(
  { weight: 6, arbitrary: fileAct },
  git(
    COMMIT,
    "git status",
    "git branch mine$N",
    "git pack-refs --all",
    "git reflog expire --expire=now HEAD; git repack -adq",
  ),
);
const agentAct = fc.oneof(
  { weight: 5, arbitrary: fileAct },
  fc.record({ kind: fc.constant("replace"), path: fc.constantFrom("x", "x/y") }),
  {
    weight: 3,
    arbitrary: git(
      COMMIT,
      "git add -A",
      "git checkout -qb topic/$N",
      "git checkout -q other",
      "git branch -D other",
      "git stash -qum $N",
      "git stash pop -q",
      "git reset -q --hard HEAD~",
      "git clean -qfdx",
      "rm -rf .git",
    ),
  },
);
const acts = fc.array(agentAct, { minLength: 1, maxLength: 2 });
const fault = (most) => fc.record({ kind: fc.constantFrom("full", "kill"), after: fc.nat(most) });
const rarely = (arbitrary, oneIn) => fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, arbitrary);
const step = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({ command: acts, beside: rarely(fileAct, 6), isKilled: rarely(fc.constant(true), 8) }),
  },
  { weight: 2, arbitrary: fc.record({ write: file }) },
  { weight: 2, arbitrary: fc.record({ user: userAct }) },
);
const session = fc.constantFrom(0, 0, 0, 1);
const prompt = fc.record({
  session,
  steps: fc.array(step, { minLength: 1, maxLength: 3 }),
  isPrepared: fc.boolean(),
  fault: rarely(fault(12), 10),
});
const undo = fc.record({
  undo: session,
  fault: rarely(fault(25), 3),
  variant: fc.constantFrom("plain", "plain", "plain", "redo", "force"),
});
const event = fc.oneof(
  { weight: 6, arbitrary: prompt },
  { weight: 4, arbitrary: undo },
  { weight: 3, arbitrary: fc.record({ user: userAct }) },
  fc.constantFrom({ prune: true }, { restart: 0 }, { restart: 0 }),
);
const story = fc.record({
  start: fc.constantFrom("plain", "plain", "plain", "plain", "git", "large git"),
  // While a job runs, checkpoints also record what happens between prompts.
  hasJob: rarely(fc.constant(true), 3),
  events: fc.tuple(prompt, fc.array(event, { maxLength: 4 }), undo).map((events) => events.flat()),
});

/** The undo that finds out what a killed command did is killed too, at each of its first writes. */
const killedTwice = Array.from({ length: 8 }, (_, after) => ({
  start: "plain",
  events: [
    { session: 0, steps: [{ command: [{ kind: "replace", path: "a" }], isKilled: true }] },
    { user: { kind: "replace", path: "b" } },
    { undo: 0, fault: { kind: "kill", after }, variant: "plain" },
  ],
}));

function templates() {
  const files = { a: "a\n", b: "b\n", "d/a": "da\n", "d/e/a": "dea\n", ".env": "key\n", ".gitignore": ".env\nvar/\n" };
  const root = scratch();
  for (const name of ["plain", "git", "large git"]) {
    // With a large file, tracked files are kept as git's objects.
    writeFiles(join(root, name), { ...files, ...(name === "large git" && { large: "x".repeat(270_000) }) });
    const history = `${COMMIT}0; git branch other; echo more >> a; ${COMMIT}1; git repack -adq`;
    if (name !== "plain") shell(join(root, name), `git init -q --template= -b main; ${history}`);
  }
  return root;
}

async function play(home, { start, hasJob, events }, tally) {
  const root = join(home, "project");
  const workspace = new Workspace(root, start !== "plain");
  const open = (file) => openSession(root, join(home, "sessions"), file, hasJob);
  const sessions = [0, 1].map((id) => ({ id, prompts: [], mayRefuseUpTo: 0, ...open() }));
  const setAside = [];
  let count = 0;

  /** What a killed command deleted has no time of its own, so later changes around it leave it in doubt. */
  function note(author, withGit) {
    const found = workspace.note(author, withGit);
    for (const { cut, id } of found.length ? sessions : []) {
      if (!cut || id === author.session) continue;
      const doubtful = [...cut, ...found].filter(
        ({ path, after }) => after === undefined || isGit(path) || cut.some((one) => one.path === path) || cut.isFull,
      );
      for (const { path } of doubtful) workspace.undecidable.add(path);
    }
    return found;
  }
  function user(act) {
    workspace.act(act);
    note({}, act.kind === "git");
  }
  async function restart(one, isKilled) {
    if (isKilled) failAfter("kill", 0);
    await one.checkpoints.finish();
    await one.checkpoints.close();
    await one.log.close().catch(() => {});
    failAfter();
    for (const name of fs.readdirSync(home, { recursive: true }))
      if (name.endsWith(".lock")) fs.rmSync(join(home, name));
    const file = one.log.getSessionFile();
    Object.assign(one, open(fs.existsSync(file) ? file : undefined));
  }

  async function runPrompt({ session, steps, isPrepared, fault }) {
    const one = sessions[session];
    const author = { session, prompt: ++count };
    const { log, checkpoints, run } = one;
    run.signal = new AbortController().signal;
    log.appendMessage({ role: "user", content: [{ type: "text", text: `${count}` }], timestamp: 0 });
    one.prompts.push(count);
    checkpoints.nextPrompt();
    if (isPrepared) vi.advanceTimersByTime(50);
    if (fault) failAfter(fault.kind, fault.after);
    const made = [];
    let isKilled = false;
    for (const { command, beside, write, user: act, ...step } of steps) {
      if (act) {
        user(act);
        continue;
      }
      const isOver = () => fault?.kind === "kill" && disk.hasFailed;
      if (write && !workspace.state.get(write)?.startsWith("link")) {
        const writeFile = async (path, text) => {
          if (isOver()) return;
          fs.mkdirSync(dirname(path), { recursive: true });
          fs.writeFileSync(path, text);
        };
        await checkpoints
          .watch({ writeFile })
          .writeFile(join(root, write), Buffer.from(workspace.text()))
          .catch(() => {});
        if (!disk.hasFailed) one.cut = undefined;
        made.push(...note(author));
      } else if (command) {
        await checkpoints.beforeCommand("call");
        if (isOver()) break;
        if (!disk.hasFailed) one.cut = undefined;
        const own = command.flatMap((act) => {
          workspace.act(act);
          return note(author, act.kind === "git");
        });
        made.push(...own);
        if (beside && !fault) {
          await pause(3);
          const theirs = await runPrompt({ session: 1 - session, steps: [{ command: [beside] }] });
          for (const { path } of own)
            if (theirs.some((change) => change.path === path)) workspace.undecidable.add(path);
          await pause(3);
        }
        isKilled = step.isKilled && !fault;
        if (isKilled) {
          one.cut = own;
          break;
        }
      }
      await checkpoints.afterCall("call");
      if (isOver()) break;
    }
    run.signal = undefined;
    if (!isKilled) await checkpoints.finish();
    if (isKilled) {
      await restart(one, true);
      // The kill was now, and not when the next sign of life would have come.
      const { id } = log.getEntries().findLast(({ data }) => data?.step).data.step;
      const journal = fs.readdirSync(home, { recursive: true }).find((name) => name.endsWith(`${id}.jsonl`));
      const time = (Date.now() - 149) / 1000;
      fs.utimesSync(join(home, journal), time, time);
      await pause(14);
      tally.killedCommands++;
    } else if (fault && disk.hasFailed) {
      // Undo may refuse this prompt. If it does not, the end of its last command is not known exactly.
      one.mayRefuseUpTo = author.prompt;
      one.cut = Object.assign(made, { isFull: true });
      for (const path of workspace.changes.keys()) workspace.undecidable.add(path);
      if (fault.kind === "kill") await restart(one, true);
    }
    failAfter();
    return made;
  }

  async function runUndo({ undo: session, fault, variant }) {
    const one = sessions[session];
    const prompt = one.prompts.at(-1);
    if (!prompt) return;
    const before = workspace.state;
    const options = variant === "force" ? { overwrite: "all" } : {};
    if (fault) failAfter(fault.kind, fault.after);
    let result = await one.checkpoints.undo(options).catch((error) => error);
    const wasCut = fault && disk.hasFailed;
    failAfter();
    if (wasCut && (result instanceof Error || result.failed.length)) {
      if (fault.kind === "kill") await restart(one, true);
      const isEntered = !one.log.getBranch().some(({ message }) => message?.content[0].text === `${prompt}`);
      const entry = one.log.getEntries().at(-1);
      if (isEntered && !entry.data?.step) result = { failed: [] };
      else result = await one.checkpoints.undo(options).catch((error) => error);
      if (result.resumed) tally.resumed++;
    } else if (wasCut && fault.kind === "kill") await restart(one, true);
    const changed = workspace.look(true);
    if (result instanceof Error) {
      if (prompt > one.mayRefuseUpTo) throw result;
      expect([result.message, changed]).toEqual([expect.stringContaining("Nothing was changed."), []]);
      tally.refused++;
      return;
    }
    one.cut = undefined;
    expect(result.failed).toEqual([]);
    const after = workspace.state;
    const lost = changed.filter(({ path, before }) => before !== undefined && !isGit(path));
    if (lost.length) setAside.push({ id: result.setAside, lost });

    if (variant === "redo") {
      await one.checkpoints.redo();
      workspace.look(true);
      expect(differences(before, workspace.state)).toEqual([]);
      for (const other of sessions)
        for (const { path } of other.cut ? [...other.cut, ...changed] : []) workspace.undecidable.add(path);
      return;
    }
    one.prompts.pop();
    workspace.state = before;
    const expected = workspace.expectUndo(session, prompt);
    workspace.state = after;
    for (const other of sessions)
      for (const { path } of other.cut ? [...other.cut, ...changed] : []) workspace.undecidable.add(path);
    if (variant === "force") for (const path of differences(expected, after)) workspace.undecidable.add(path);
    const wrong = differences(expected, after).filter((path) => !workspace.undecidable.has(path));
    expect(wrong.map((path) => [path, expected.get(path), after.get(path)])).toEqual([]);
    tally.undos++;
    tally.pathsChecked += changed.filter(({ path }) => !workspace.undecidable.has(path)).length;
    tally.pathsInDoubt += changed.filter(({ path }) => workspace.undecidable.has(path)).length;
  }

  try {
    for (const event of events) {
      if (event.steps) await runPrompt(event);
      else if ("undo" in event) await runUndo(event);
      else if (event.user) user(event.user);
      else if (event.prune) {
        // A prompt that is still getting ready would put the folder back.
        for (const one of sessions) await one.checkpoints.list();
        fs.rmSync(join(home, "data/checkpoints"), { recursive: true, force: true });
        for (const one of sessions) one.mayRefuseUpTo = count;
      } else await restart(sessions[event.restart]);
    }
    for (const { id, lost } of setAside) {
      for (const { path } of lost) workspace.act({ kind: "remove", path: path.startsWith("x") ? "x" : path });
      await sessions[0].checkpoints.bringBack(id, { paths: lost.map(({ path }) => path) });
      workspace.look(false);
      expect(lost.filter(({ path, before }) => workspace.state.get(path) !== before)).toEqual([]);
      tally.broughtBack += lost.length;
    }
  } finally {
    failAfter();
    for (const { checkpoints, log } of sessions) {
      await checkpoints.close();
      await checkpoints.diff().catch(() => {});
      await log.close().catch(() => {});
    }
  }
}

test("undo restores exactly what the agent changed, and loses nothing, in any order of events", {
  timeout: 0,
}, async () => {
  const [starts, homes] = [templates(), scratch()];
  const tally = {
    undos: 0,
    resumed: 0,
    refused: 0,
    killedCommands: 0,
    pathsChecked: 0,
    pathsInDoubt: 0,
    broughtBack: 0,
  };
  // Without timers, each tool waits for all of its record.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers().unstubAllEnvs());
  const { REIN_TEST_RUNS = 60, REIN_TEST_SEED = 1 } = process.env;
  await fc.assert(
    fc.asyncProperty(story, async (story) => {
      const home = fs.mkdtempSync(join(homes, "case-"));
      vi.stubEnv("REIN_DATA_DIR", join(home, "data"));
      fs.cpSync(join(starts, story.start), join(home, "project"), { recursive: true });
      try {
        await play(home, story, tally);
      } finally {
        vi.advanceTimersByTime(1000).clearAllTimers();
        fs.rmSync(home, { recursive: true, force: true, maxRetries: 3 });
      }
    }),
    {
      examples: killedTwice.map((story) => [story]),
      numRuns: Number(REIN_TEST_RUNS) + killedTwice.length,
      seed: Number(REIN_TEST_SEED),
      endOnFailure: true,
    },
  );
  if (process.env.REIN_TEST_RUNS) console.log(tally);
  expect(tally.pathsChecked).toBeGreaterThan(tally.pathsInDoubt);
});
