import { once } from "node:events";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { systemSandbox } from "../../src/env/sandbox/system/backend.ts";
import { call, world } from "../support/world.ts";
import { overRpc, resultsIn } from "./support.ts";

const job = (action, fields) => call("job", { action, ...fields });
const files = {
  "server.cjs": `const server = require("http").createServer((request, response) => {
    console.log("\\x1b[32mserved\\x1b[0m " + request.url);
    response.end("hello");
  }).listen(0, "127.0.0.1", () => require("fs").writeFileSync("port", String(server.address().port)));`,
  "get.cjs": `require("http").get("http://127.0.0.1:" + require("fs").readFileSync("port") + "/page", (r) => r.pipe(process.stdout));`,
};
const visit = call("bash", { command: "until [ -s port ]; do sleep 0.05; done; node get.cjs" });
const answers = (port) => {
  const socket = connect(Number(port), "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
};

test("a server is started, used, read and stopped", async () => {
  const script = [
    job("start", { command: "node server.cjs &", wait: 0 }),
    visit,
    job("read", { id: 1, wait: 1 }),
    job("read", { id: 1 }),
    job("stop", { id: 1 }),
    async () => {
      await expect.poll(() => answers(read("port"))).toBe(false);
      return job("read", { id: 7 });
    },
    "done",
  ];
  const { rein, requests, read } = await world(script, { files });
  expect((await rein(["--with", "jobs", "-p", "go"])).code).toBe(0);
  expect(resultsIn(requests.at(-1))).toEqual([
    expect.stringContaining("Job 1, running"),
    "hello",
    "Job 1, running: node server.cjs &\nserved /page\n",
    expect.stringContaining("[No new output]"),
    expect.stringContaining("Job 1, stopped"),
    expect.stringContaining("Give the id of a job.\nJob 1, stopped"),
  ]);
});

test.skipIf(systemSandbox(process.cwd()).backend !== "bubblewrap")(
  "under the strict sandbox, commands reach a job's server",
  async () => {
    const { rein, requests } = await world([job("start", { command: "node server.cjs", wait: 0 }), visit, "done"], {
      files,
    });
    await rein(["--with", "jobs", "--sandbox", "strict", "-p", "go"]);
    expect(resultsIn(requests.at(-1))[1]).toBe("hello");
  },
);

test("a job that still runs ends with the session", async () => {
  const { rein, read } = await world([job("start", { command: "node server.cjs", wait: 0 }), visit, "done"], { files });
  expect(await rein(["--with", "jobs", "-p", "go"])).toMatchObject({ code: 0, stdout: "done\n" });
  await expect.poll(() => answers(read("port"))).toBe(false);
});

test("the tool knows what a command has left running, under the user's ids", async () => {
  const script = [
    call("bash", { command: "echo listening; sleep 600 &" }),
    job("list"),
    job("start", { command: "sleep 601", wait: 0 }),
    job("read", { id: 1 }),
    job("stop", { id: 1 }),
    "done",
  ];
  const { rein, requests } = await world(script);
  await rein(["--with", "jobs", "-p", "go"]);
  expect(resultsIn(requests.at(-1)).slice(1)).toEqual([
    "Job 1, running: echo listening; sleep 600 &",
    expect.stringContaining("Job 2, running: sleep 601"),
    expect.stringMatching(/^Job 1, running.*\nlistening/),
    expect.stringContaining("Job 1, stopped"),
  ]);
});

test("a script does not take a command that was sent to the background for one that passed", async () => {
  const code = `const { exit_code } = await tools.bash({ command: "sleep 600" }); if (!exit_code) return "passed";`;
  const setting = await world([call("codemode", { code }), "done"]);
  const rpc = overRpc(setting, ["--with", "codemode"]);
  const prompted = rpc.prompt("go");
  await expect.poll(async () => (await rpc.send("background_command")).data.count).toBe(1);
  await prompted;
  await rpc.quit();
  expect(resultsIn(setting.requests[1])).toEqual([expect.stringMatching(/^Script failed[\s\S]*to the background/)]);
});

test("a job's exit code and the end of its long output are kept", async () => {
  const { rein, requests } = await world([job("start", { command: "seq 500000; exit 3", wait: 60 }), "done"]);
  await rein(["--with", "jobs", "-p", "go"]);
  const [result] = resultsIn(requests[1]);
  expect(result).toMatch(/^Job 1, exited with code 3.*\n\[Earlier output was dropped\]\n[\d\n]*500000\n?$/);
  expect(result.length).toBeLessThan(52_000);
});

test("a job outlasts a reload, and the user can stop it", async () => {
  const setting = await world([job("start", { command: "sleep 600", wait: 0 }), "started", job("list"), "done"]);
  const rpc = overRpc(setting, ["--with", "jobs"]);
  await rpc.prompt("go");
  await rpc.send("reload");
  expect((await rpc.send("list_jobs")).data.jobs).toMatchObject([{ id: 1, command: "sleep 600", state: "running" }]);
  await rpc.send("stop_job", { jobId: 1 });
  await rpc.prompt("look");
  expect(resultsIn(setting.requests[3])[1]).toMatch(/^Job 1, exited with code \d+: sleep 600$/);
});
