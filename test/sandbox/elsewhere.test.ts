import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { bash, edit, read, success, tool, write } from "../tools/support.ts";
import { NO_SSHD, startSshd } from "./sshd.ts";
import { sandboxWorld } from "./support.ts";

const KEY = "sk-test-0123456789abcdef";
const CALLS = [
  read("a.txt"),
  edit("a.txt", "one", "two"),
  write("new/it's.txt", "made"),
  tool("ls", {}),
  bash("pwd; env"),
];

async function workAt(spec, path, sign) {
  const { run, env, sent, exists, requests } = await sandboxWorld();
  const far = scratch({ "a.txt": `one ${KEY}\n` });
  const how = { env: { PATH: `${path}:${env.PATH}`, OPENAI_API_KEY: KEY } };
  const results = await run([CALLS], ["--env", `${spec}:${far}`, "--tools", "+ls"], how);
  expect(results).toEqual(CALLS.map(() => success));
  expect(results[4].text).toMatch(RegExp(`^${far}\n.*${sign}`, "s"));
  expect(results[4].text).not.toContain("OPENAI_API_KEY");
  expect(["a.txt", "new/it's.txt"].map((name) => readFileSync(join(far, name), "utf8"))).toEqual([
    `two ${KEY}\n`,
    "made",
  ]);
  expect(requests[0].text).toContain(far);
  expect(sent()).not.toContain(KEY);
  expect(exists("project/new")).toBe(false);
}

test.skipIf(NO_SSHD)("--env ssh:HOST runs every tool there, and the keys stay here", async () => {
  await workAt("ssh:far", (await startSshd()).bin, "SSH_CONNECTION=127.0.0.1");
});

/** No Docker engine runs where the tests do, so this stands in for its client and checks the words that it gets. */
function standInForDocker(home = "$HOME") {
  const script = `#!/bin/sh\n[ "$1 $2 $3" = "exec -i box" ] || { echo "No such container: $3" >&2; exit 1; }\nshift 3; HOME=${home} IN_BOX=1 exec "$@"\n`;
  const bin = scratch({ docker: script });
  chmodSync(join(bin, "docker"), 0o755);
  return bin;
}

test("--env docker:NAME runs every tool through docker exec", () =>
  workAt("docker:box", standInForDocker(), "IN_BOX=1"));

test("~ is the home folder over there, for the file tools as for commands", async () => {
  const { run, env } = await sandboxWorld();
  const home = scratch({ "a.txt": "from afar\n" });
  const calls = [read("~/a.txt"), write("~/b.txt", "made"), bash("cat ~/b.txt"), read("~/c.txt")];
  const how = { env: { PATH: `${standInForDocker(home)}:${env.PATH}` } };
  const results = await run([calls], ["--env", `docker:box:${scratch()}`], how);
  const said = ["from afar", "Wrote", "made", `ENOENT: ${home}/c.txt`];
  expect(results.map(({ text }) => text)).toEqual(said.map((words) => expect.stringContaining(words)));
});

test.each([
  ["docker:other", "No such container: other"],
  ["docker:box:/no/such/folder", "/no/such/folder"],
  ["ssh:-oProxyCommand=x", "docker:NAME or ssh:HOST"],
  ["docker:box --sandbox strict", "cannot cut the network"],
  ["podman:box", "docker:NAME or ssh:HOST"],
])("--env %s stops before the model is asked", async (spec, words) => {
  const { attempt, env, requests } = await sandboxWorld();
  const done = await attempt([], ["--env", ...spec.split(" ")], { env: { PATH: `${standInForDocker()}:${env.PATH}` } });
  expect(done).toMatchObject({ code: 1, stderr: expect.stringContaining(words) });
  expect(requests).toEqual([]);
});
