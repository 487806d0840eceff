// Run by `.ci/openapi`. The server and schemathesis share a network namespace with nothing but loopback, so that no
// address that the fuzzer makes up can be reached.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { openTokens, startServer, startWorker } from "../../dist/hosted.js";
import { scriptedModel } from "../../dist/testing.js";
import { startPostgres } from "./postgres.js";

/** A schema cannot say which models, entries, keys, file names, cron expressions or JSON Schemas are valid, or what a session's state allows. */
const MAY_REFUSE =
  `prompt steer follow_up compact navigate_tree set_model set_session_name set_tools get_entry get_entries
get_transcript get_diff undo redo push read_file write_file delete_file
set_key create_session create_job create_schedule`.split(/\s/);

const config = (session) => `
[parameters]
"path.session" = "${session}"

[[operations]]
include-operation-id = ${JSON.stringify(MAY_REFUSE)}
checks.positive_data_acceptance.expected-statuses = ["2xx", "400", "403", "404", "409", "422", "429"]

[[operations]]
include-operation-id = "events"
enabled = false

[[operations]]
include-operation-id = "delete_session"
parameters = { "path.session" = "00000000-0000-7000-8000-000000000000" }
`;

async function exitCode(program, args, options) {
  return (await once(spawn(program, args, { stdio: "inherit", ...options }), "close"))[0] ?? 1;
}

async function check(databaseUrl, flags) {
  if (Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("This must run in a network namespace of its own.");
  const agentDir = join(process.env.HOME, "agent");
  mkdirSync(agentDir);
  const model = await scriptedModel(() => "Done.", { record: false });
  writeFileSync(join(agentDir, "models.json"), JSON.stringify(model.modelsJson));
  const log = (message, { status, stack }) => status === 500 && console.error(message, stack);
  const options = { databaseUrl, agentDir, secret: "s".repeat(32), log };
  const [server, worker] = await Promise.all([
    startServer({ ...options, port: 0 }),
    databaseUrl && startWorker(options),
  ]);
  const tokens = await openTokens(options);
  const authorization = `Bearer ${(await tokens.addToken("alice").finally(tokens.close)).token}`;
  const { id } = await (await fetch(`${server.url}/sessions`, { method: "POST", headers: { authorization } })).json();
  writeFileSync("schemathesis.toml", config(id));
  const usual = ["--checks", "all", "--max-examples", "20", "--seed", "1", "--suppress-health-check", "all"];
  const code = await exitCode("schemathesis", [
    "run",
    `${server.url}/openapi.json`,
    "-H",
    `Authorization: ${authorization}`,
    ...usual,
    ...flags,
  ]);
  await Promise.all([server.stop(0), worker?.stop(0), model.close()]);
  return code;
}

const [mode, databaseUrl, ...flags] = process.argv.slice(2);
if (mode === "inside") process.exitCode = await check(databaseUrl || undefined, flags);
else {
  // It listens on a socket in a folder, which the namespace reaches too.
  const postgres = await startPostgres();
  for (const url of ["", await postgres.newDatabase()]) {
    const home = mkdtempSync(join(tmpdir(), "rein-openapi-"));
    const inside = [process.execPath, import.meta.filename, "inside", url, ...process.argv.slice(2)];
    const env = { PATH: process.env.PATH, HOME: home, PI_OFFLINE: "1" };
    const apart = process.getuid() === 0 ? "-n" : "-rn";
    const code = await exitCode("unshare", [apart, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...inside], {
      cwd: home,
      env,
    });
    process.exitCode ||= code;
    rmSync(home, { recursive: true, force: true });
  }
  await postgres.stop();
}
