import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { scriptedModel } from "../../dist/testing.js";
import { NODE, WORK } from "./agents.js";

/**
 * One run of a workload for one agent, in a new home and project with default settings.
 * Only the caches outlive it, as they do between a user's runs.
 */
export async function withTrial(agent, scale, run) {
  const home = mkdtempSync(join(WORK, "home-"));
  const cwd = join(home, "project");
  const agentDir = join(home, ".pi/agent");
  const temporary = join(WORK, `tmp-${agent.name}`);
  for (const folder of [cwd, agentDir, temporary]) mkdirSync(folder, { recursive: true });
  const env = {
    HOME: home,
    PATH: dirname(NODE) + delimiter + process.env.PATH,
    TMPDIR: temporary,
    XDG_CACHE_HOME: join(WORK, `cache-${agent.name}`),
    PI_OFFLINE: "1",
    LANG: "C.UTF-8",
  };
  const cleanUps = [() => rmSync(home, { recursive: true, force: true })];

  function write(path, content) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }

  /** Starts a scripted model and makes it the home's default. */
  async function model(script, { settings, ...options } = {}) {
    const scripted = await scriptedModel(script, options);
    cleanUps.push(scripted.close);
    write(join(agentDir, "models.json"), scripted.modelsJson);
    write(join(agentDir, "settings.json"), { defaultProvider: "scripted", defaultModel: "scripted", ...settings });
    return scripted;
  }

  /** Runs Node to its end. Gives `wall` in ms and `stdout`; with `usage`, also `cpu` in ms and `memory` in MB. */
  async function node(args, { usage, cwd: folder = cwd } = {}) {
    const report = join(home, "usage.json");
    const probe = usage ? ["--require", join(import.meta.dirname, "usage-probe.cjs")] : [];
    const child = spawn(NODE, [...probe, ...args], {
      cwd: folder,
      env: { ...env, BENCH_USAGE: report },
      stdio: ["ignore", "pipe", "pipe"],
    });
    // Forking takes longer the larger this process is, which says nothing about the agent.
    const started = performance.now();
    const [out, errors] = [[], []];
    child.stdout.on("data", (chunk) => out.push(chunk));
    child.stderr.on("data", (chunk) => errors.push(chunk));
    const [code] = await once(child, "close");
    const wall = performance.now() - started;
    if (code !== 0) throw new Error(`${agent.name} ended with ${code}: ${Buffer.concat(errors)}`);
    return { wall, stdout: Buffer.concat(out).toString(), ...(usage && JSON.parse(readFileSync(report, "utf8"))) };
  }

  /** Runs an ES module in which "SDK" stands for the agent's package. */
  function program(source, options) {
    const path = join(agent.prefix, "program.mjs");
    write(path, source.replace('"SDK"', JSON.stringify(agent.package)));
    return node([path], options);
  }

  const command = (args, options) => node([agent.command, ...args], options);
  const defer = (cleanUp) => cleanUps.push(cleanUp);
  try {
    return await run({ agent, scale, home, cwd, agentDir, env, write, model, node, command, program, defer });
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
