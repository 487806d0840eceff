import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, world } from "../support/world.ts";
import { overRpc, resultsIn, toolsOf } from "./support.ts";

const files = { "app.txt": "old" };
const change = call("edit", { path: "app.txt", edits: [{ oldText: "old", newText: "new" }] });
const submit = (markdown) => call("submit_plan", { markdown });

test.each(["default", "off"])("--plan lets nothing but PLAN.md change, with the sandbox %s", async (sandbox) => {
  const shell = "echo changed > app.txt";
  const script = [
    call("read", { path: "app.txt" }),
    change,
    call("write", { path: "new.txt", content: "x" }),
    call("bash", { command: shell }),
    call("job", { action: "start", command: shell, wait: 30 }),
    call("subagent", { task: "change it" }),
    call("bash", { command: shell }),
    "I could not.",
    submit("# Plan"),
    "Planned.",
  ];
  const { rein, read, requests, cwd } = await world(script, { files });
  const run = await rein(["--sandbox", sandbox, "--with", "jobs,subagents", "-p", "--plan", "improve it"]);
  expect(run).toMatchObject({ code: 0, stdout: "Planned.\n" });
  expect(requests[0].text).toContain("improve it");
  expect([read("app.txt"), read("PLAN.md"), existsSync(join(cwd, "new.txt"))]).toEqual(["old", "# Plan\n", false]);
  const results = resultsIn(requests.at(-1));
  expect(results[0]).toBe("old");
  for (const result of [...results.slice(1, 5), ...resultsIn(requests[7])]) expect(result).toMatch(/read-only/i);
  expect(results.at(-1)).toContain("not approved yet");
});

test("the user asks for changes, then approves, and the work goes ahead", async () => {
  const setting = await world([submit("First"), change, submit("Second"), change, "Done."], { files });
  const answers = [{ value: "Ask for changes" }, { value: "Add tests" }, { value: "Approve, and carry it out" }];
  const rpc = overRpc(setting, ["--plan"], () => answers.shift());
  await rpc.prompt("improve it");
  expect(resultsIn(setting.requests[4]).slice(0, 3)).toEqual([
    "The user wants the plan changed: Add tests",
    expect.stringMatching(/read-only/i),
    expect.stringContaining("approved"),
  ]);
  expect([setting.read("PLAN.md"), setting.read("app.txt")]).toEqual(["Second\n", "new"]);
  expect(setting.requests.map((request) => toolsOf(request).includes("submit_plan"))).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});

test("plan mode outlasts a restart and a reload, until /plan approve", async () => {
  const setting = await world([submit("Plan"), "Planned.", change, "No.", change, "Done."], {
    files,
    settings: { rein: { features: ["plan"] } },
  });
  expect((await setting.rein(["-p", "/plan improve it"])).stdout).toBe("Planned.\n");
  const rpc = overRpc(setting, ["-c"]);
  await rpc.send("reload");
  await rpc.prompt("go on");
  await rpc.quit();
  expect(setting.read("app.txt")).toBe("old");
  expect((await setting.rein(["-c", "-p", "/plan approve"])).stdout).toBe("Done.\n");
  expect(setting.read("app.txt")).toBe("new");
});

test("a check waits for the plan's approval, and costs no round before it", async () => {
  const { rein, requests } = await world([submit("Plan"), "Planned.", change, "Done."], { files });
  const until = ["--until", "grep new app.txt", "-p"];
  const planned = await rein(["--plan", ...until, "improve it"]);
  expect(planned).toMatchObject({ code: 4, stdout: "Planned.\n", stderr: expect.stringContaining("/plan approve") });
  expect(requests).toHaveLength(2);
  const approved = await rein(["-c", "--with", "plan", ...until, "/plan approve"]);
  expect(approved).toMatchObject({ code: 0, stdout: "Done.\n", stderr: expect.stringContaining("passed") });
});

test("/plan approve without a plan says so, and sends nothing", async () => {
  const { rein, requests } = await world();
  const done = await rein(["--plan", "-p", "/plan approve", "then deploy"]);
  expect(done).toMatchObject({ code: 1, stderr: expect.stringContaining("no PLAN.md to approve") });
  expect(requests).toEqual([]);
});

test("the user's PLAN.md stays, whatever the model has read, and the plan that is approved has another name", async () => {
  const script = [call("read", { path: "PLAN.md" }), call("write", { path: "PLAN.md", content: "x" }), submit("Mine")];
  const { rein, read, requests } = await world([...script, "Planned.", "Done."], {
    files: { "PLAN.md": "The user's" },
  });
  await rein(["--plan", "-p", "go"]);
  expect([read("PLAN.md"), read("PLAN-2.md")]).toEqual(["The user's", "Mine\n"]);
  await rein(["-c", "--with", "plan", "-p", "/plan approve"]);
  expect(requests.at(-1).text).toContain("I approve PLAN-2.md");
});

test("a tool outside the sandbox runs only if it says that it only reads", async () => {
  const extension = `export default (rein) => { for (const [name, readOnlyHint] of [["look", true], ["deploy", undefined]])
    rein.registerTool({ name, label: name, description: name, annotations: { readOnlyHint }, parameters: { type: "object" },
      execute: async () => ({ content: [{ type: "text", text: "ran" }] }) }) }`;
  const { rein, requests } = await world([call("look", {}), call("deploy", {}), "done"], {
    agentFiles: { "extensions/x.js": extension },
  });
  await rein(["--plan", "-p", "go"]);
  expect(resultsIn(requests[2])).toEqual(["ran", expect.stringContaining("Plan mode does not allow deploy")]);
});
