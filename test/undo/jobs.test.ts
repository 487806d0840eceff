// What a command goes on to change in the background.
import { execSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratch } from "../support/scratch.ts";
import { bash, laterStamp, meanwhile, project, undoable, write } from "./support.ts";

const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 });

/** A command that waits for `open()` before it goes on. */
function gate() {
  const path = join(scratch(), "open");
  return { wait: `until [ -e ${path} ]; do sleep 0.02; done`, open: () => writeFileSync(path, "") };
}

/** One prompt, whose command the user sends to the background once it has made `early`. */
async function backgrounded(later) {
  const place = await undoable({ a: "one" }, { session: { sandbox: "off" } });
  const { jobs } = place.session.sandbox;
  const { wait, open } = gate();
  execSync("git init -q -b main", { cwd: place.cwd });
  const asking = place.ask(bash(`touch early; ${wait}; ${later}`));
  await until(() => existsSync(place.path("early")));
  expect(jobs.background()).toBe(1);
  await asking;
  return { ...place, open, ended: () => until(() => !jobs.count) };
}

test("what a command changes after Ctrl+B is named, and put back on request", async () => {
  const commit = "git add a; git -c user.name=t -c user.email=t@example.com commit -qm late";
  const { checkpoints, open, ended, put, read, path } = await backgrounded(`echo two > a; touch late; ${commit}`);
  expect((await checkpoints.undo({ dryRun: true })).running).toEqual([expect.stringContaining("touch early")]);
  open();
  await ended();
  const named = (await checkpoints.diff()).leftOut.map(({ path }) => path);
  expect(named).toEqual(["a", "late"]);
  await laterStamp();
  put("mine", "after the job");

  const report = await checkpoints.undo();
  expect(report).toMatchObject({ restored: [{ path: "early" }], unsure: ["a", "late"], edited: [] });
  expect([report.leftOut.map(({ path }) => path), report.running]).toEqual([["index", "branch main"], undefined]);
  for (const _ of ["once", "and again"]) {
    await checkpoints.redo();
    expect(read("a")).toBe("two\n");
    await checkpoints.undo({ overwrite: "all" });
    expect([read("a"), existsSync(path("late")), read("mine")]).toEqual(["one", false, "after the job"]);
  }
});

test("a job's commits are named on any branch, in the stash, and on top of the prompt's own", async () => {
  const { ask, checkpoints, session, cwd } = await undoable({ a: "one" }, { session: { sandbox: "off" } });
  const { wait, open } = gate();
  const commit = "git commit -q --allow-empty -m work";
  execSync(`git init -q -b main; git config user.name t; git config user.email t@t; git add a; ${commit}`, { cwd });
  await ask(bash(`${commit}; (${wait}; ${commit}; git branch topic; echo two > a; git stash -q) &`));
  await laterStamp();
  open();
  await until(() => !session.sandbox.jobs.count);
  const { leftOut, git } = await checkpoints.undo();
  expect([leftOut.map(({ path }) => path).sort(), git]).toEqual([["branch main", "branch topic", "stash"], []]);
});

test("a job's changes are named across later prompts, whose own work is undone as usual", async () => {
  const { ask, checkpoints, open, path, read } = await backgrounded("touch late; sleep 600");
  const job = async () => {
    open();
    await until(() => existsSync(path("late")));
  };
  await ask(write("a", "two"));
  await ask(meanwhile(job, bash("echo three > a")));
  for (const _ of ["once", "and again"]) {
    expect(await checkpoints.undo()).toMatchObject({ restored: [{ path: "a" }], edited: [], unsure: [] });
    await checkpoints.redo();
  }
  await checkpoints.undo();
  await checkpoints.undo();
  expect(await checkpoints.undo()).toMatchObject({ restored: [{ path: "early" }], edited: [], unsure: ["late"] });
  expect(read("a")).toBe("one");
});

test("a job that outlasts its session is followed, and one that ends with it is not", async () => {
  const { script, rein, undo, put, cwd } = await project();
  const { wait, open } = gate();
  const run = (text, command, ...flags) => {
    script.set(text, [bash(command)]);
    return rein(["--sandbox", "off", ...flags, "-p", text]);
  };
  await run("ends", "sleep 600 &");
  await laterStamp();
  put("mine", "");
  expect((await undo()).unsure).toEqual([]);

  await run("kept", `(${wait}; touch late) &`, "--keep-jobs");
  open();
  await until(() => existsSync(join(cwd, "late")));
  expect((await undo()).unsure).toEqual(["late"]);
});
