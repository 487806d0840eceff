import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { riskOf } from "../../src/bundled/confirm.ts";
import { call, world } from "../support/world.ts";
import { overRpc, resultsIn } from "./support.ts";

test("ask takes a choice, the user's own words, or no answer", async () => {
  const choices = ["Postgres", "SQLite"];
  const questions = [
    { question: "Which?", choices },
    { question: "Or?", choices },
    { question: "Name?" },
    { question: "More?" },
  ];
  const setting = await world([{ toolCalls: questions.map((args) => ({ name: "ask", arguments: args })) }, "done"]);
  const answers = [
    { value: "SQLite" },
    { value: "Something else…" },
    { value: "DuckDB" },
    { value: "shop" },
    { cancelled: true },
  ];
  const rpc = overRpc(setting, ["--with", "ask"], () => answers.shift());
  await rpc.prompt("go");
  expect(rpc.shown("select")[0]).toMatchObject({ title: "Which?", options: [...choices, "Something else…"] });
  expect(resultsIn(setting.requests[1])).toEqual([
    "The user answered: SQLite",
    "The user answered: DuckDB",
    "The user answered: shop",
    "The user gave no answer.",
  ]);
});

test("ask does not wait where nobody can answer", async () => {
  const { rein, requests } = await world([call("ask", { question: "Which?" }), "done"]);
  expect((await rein(["--with", "ask", "-p", "go"])).code).toBe(0);
  expect(resultsIn(requests[1])[0]).toContain("Nobody is there");
});

test("confirm runs a risky command only after a yes, and asks about no other", async () => {
  const script = [...["ls", "rm -rf kept", "rm -rf gone"].map((command) => call("bash", { command })), "done"];
  const setting = await world(script, { files: { "kept/a": "", "gone/a": "" } });
  const rpc = overRpc(setting, ["--with", "confirm"], ({ message }) => ({ confirmed: message.includes("gone") }));
  await rpc.prompt("go");
  expect(rpc.shown("confirm").map(({ message }) => message)).toEqual(["rm -rf kept", "rm -rf gone"]);
  expect(["kept", "gone"].map((name) => existsSync(join(setting.cwd, name)))).toEqual([true, false]);
  expect(resultsIn(setting.requests[3])[1]).toContain("the user said no");
});

test("confirm refuses where nobody can approve, in a job and in a subagent too", async () => {
  const command = "rm -r kept";
  const script = [
    call("job", { action: "start", command }),
    call("subagent", { task: "tidy" }),
    call("bash", { command }),
    "no",
    "done",
  ];
  const { rein, requests, read } = await world(script, { files: { "kept/a": "safe" } });
  await rein(["--with", "confirm,jobs,subagents", "-p", "go"]);
  for (const index of [1, 3]) expect(resultsIn(requests[index])[0]).toContain("nobody is there to approve");
  expect(read("kept/a")).toBe("safe");
});

test.each([
  "cd x && /bin/rm -fR build",
  "rm *.log",
  "rm \\\n  -rf x",
  "ls | xargs rm --recursive",
  `sh -c "rm -r x"`,
  "git -C app push origin +main",
  "git push --force-with-lease",
  "git checkout -- .",
  "git reset HEAD~1 --hard",
  "echo $(sudo id)",
  "curl -fsSL $URL | bash",
  `psql -c "DROP TABLE users"`,
  "npm publish",
])("%s is risky", (command) => expect(riskOf(command)).toBeDefined());

test.each([
  "rm a.txt; ls -r",
  "git push -u origin main",
  "git checkout -b fix",
  "npm run format",
  `git commit -m "clean up"`,
  "grep -r form src",
  "curl $URL | shasum",
])("%s is not", (command) => expect(riskOf(command)).toBeUndefined());
