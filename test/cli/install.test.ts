import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../support/scratch.ts";
import { call, ROOT, world } from "../support/world.ts";

// npm keeps the user's own registry, certificates and cache.
const env = {
  ...process.env,
  HOME: userInfo().homedir,
  npm_config_prefer_offline: "true",
};
const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();

async function expectToWork(command) {
  const extension = "export default (pi: any) => pi.on('session_start', () => console.error('extension ran'));";
  const script = [
    call("write", { path: "a.txt", content: "needle" }),
    call("grep", { pattern: "needle" }),
    call("bash", { command: "command -v pi && pi -v && rein -v" }),
    "Done.",
  ];
  const { launch, requests } = await world(script, { agentFiles: { "extensions/a.ts": extension } });
  const result = await launch(command, ["-p", "--tools", "+grep", "go"]).done;
  expect(result).toMatchObject({ code: 0, stdout: "Done.\n", stderr: expect.stringContaining("extension ran") });
  expect(requests[2].body.messages.at(-1).content).toContain("a.txt:1");
  expect(requests[3].body.messages.at(-1).content).toMatch(/assets\/bin\/pi(\n\d[\d.]+){2}/);
}

test("the tarball installs without scripts, and gives the command, the SDK and its types", async () => {
  const app = scratch({ "package.json": { type: "module" } });
  const tarball = await run(app, "npm", "pack", "--ignore-scripts", "--silent", ROOT);
  await run(app, "npm", "install", "--ignore-scripts", `./${tarball}`, "@types/node@20.19.43");
  await expectToWork(join(app, "node_modules/.bin/rein"));
  expect(readFileSync(join(app, "node_modules/rein-agent/dist/THIRD-PARTY-LICENSES.txt"), "utf8")).toContain("marked");

  const { exports } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const subpaths = Object.keys(exports).filter((path) => exports[path].types);
  writeFiles(app, {
    "main.ts": `
      ${subpaths.map((path, index) => `export * as part${index} from "rein-agent${path.slice(1)}";`).join("\n")}
      import { createAgentSession } from "rein-agent";
      import { scriptedModel } from "rein-agent/testing";
      const scripted = await scriptedModel("Hello.");
      const { session } = await createAgentSession({ model: scripted.model, isolated: true });
      const text: string = (await session.prompt("hi")).text;
      console.log(text);
      session.dispose();
      await scripted.close();`,
    "tsconfig.json": { compilerOptions: { strict: true, module: "nodenext", target: "esnext", types: ["node"] } },
  });
  await run(app, process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"));
  expect(await run(app, process.execPath, "main.js")).toBe("Hello.");
}, 300_000);

test("the shrinkwrap locks what users install, and no build tool", async () => {
  const copy = scratch();
  for (const path of ["package-lock.json", "scripts/shrinkwrap.js"])
    writeFiles(copy, { [path]: readFileSync(join(ROOT, path)) });
  writeFiles(copy, { "package.json": { type: "module" } });
  await run(copy, process.execPath, "scripts/shrinkwrap.js");
  const { packages } = JSON.parse(readFileSync(join(copy, "npm-shrinkwrap.json"), "utf8"));
  expect(packages["node_modules/@oxc-transform/binding-darwin-arm64"].integrity).toMatch(/^sha512-/);
  expect(packages).not.toHaveProperty(["node_modules/typescript"]);
});

// It installs every build tool again, so it runs in CI or on request.
test.runIf(process.env.REIN_TEST_GIT_INSTALL && existsSync(join(ROOT, ".git")))(
  "a git URL installs as the README says",
  async () => {
    const prefix = scratch();
    const packed = await run(prefix, "npm", "pack", "--silent", `git+${pathToFileURL(ROOT)}`);
    await run(prefix, "npm", "install", "-g", "--prefix", prefix, "--ignore-scripts", `./${packed.split("\n").at(-1)}`);
    await expectToWork(join(prefix, "bin/rein"));
  },
  600_000,
);
