// The single-file binary, installed by install.sh, on a PATH that has neither Node nor Bun.
import { execFileSync, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import photon from "@silvia-odwyer/photon-node";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { VERSION } from "../../src/disk/version.ts";
import { writeFiles } from "../support/scratch.ts";
import { call, ROOT, world } from "../support/world.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

describe.skipIf(process.platform === "win32" || spawnSync("bun", ["--version"]).error)("the binary", () => {
  let folder = "";
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "rein-binary-test-"));
    execFileSync(process.execPath, [join(ROOT, "scripts/binary/index.js"), folder], { stdio: "pipe" });
    mkdirSync(join(folder, "path"));
    const programs = new Map(["/bin", "/usr/bin"].flatMap((bin) => readdirSync(bin).map((name) => [name, bin])));
    for (const [name, bin] of programs) {
      if (!/^(node(js)?|npm|npx|bunx?|rg)$/.test(name)) symlinkSync(join(bin, name), join(folder, "path", name));
    }
  });

  async function machine(script, options) {
    const place = await world(script, options);
    const bin = join(place.home, ".local/bin");
    const env = { PATH: [bin, join(folder, "path")].join(delimiter), REIN_CACHE_DIR: "", XDG_CACHE_HOME: "" };
    const installed = await place.launch("sh", [join(ROOT, "install.sh"), folder], { env }).done;
    expect(installed).toMatchObject({ code: 0, stdout: `Installed Rein ${VERSION} as ${bin}/rein\n` });
    const rein = (args, extra) => place.launch(join(bin, "rein"), args, { env: { ...env, ...extra } }).done;
    const result = (index) => JSON.stringify(place.requests[index].body.messages.slice(-2));
    return { ...place, rein, result };
  }

  test("runs a task: commands in the sandbox, grep, an image, its own docs and a sub-agent", async () => {
    const { rein, requests, result, read, home } = await machine(
      [
        call("bash", {
          command: 'command -v node bun || echo "no-$((1+1))-runtimes"; echo made > made.txt; touch ~/x',
        }),
        call("grep", { pattern: "ne+dle" }),
        call("read", { path: "dot.png" }),
        (request) => call("read", { path: /\/[^\s"`]+\/docs\/extensions\.md/.exec(JSON.stringify(request.body))[0] }),
        call("bash", { command: "rein --no-session -p 'child task'" }),
        "Child's answer.",
        "All done.",
      ],
      { files: { "hay.txt": "a needle here\n", "dot.png": Buffer.from(PNG, "base64") } },
    );
    expect(await rein(["-p", "work", "--tools", "+grep"])).toMatchObject({ code: 0, stdout: "All done.\n" });
    expect(result(1)).toContain("no-2-runtimes");
    expect(read("made.txt")).toBe("made\n");
    if (existsSync("/usr/bin/bwrap")) expect(existsSync(join(home, "x"))).toBe(false);
    expect(result(2)).toContain("a needle here");
    expect(result(3)).toContain(`data:image/png;base64,${PNG}`);
    expect(result(4)).toContain("registerTool");
    expect(requests).toHaveLength(7);
    expect(result(6)).toContain("Child's answer.");
  });

  test("scales large images on a thread, and takes a key from a command", async () => {
    const wide = new photon.PhotonImage(randomBytes(2400 * 20 * 4), 2400, 20).get_bytes();
    const { rein, requests, result, model, agentDir } = await machine(
      [call("read", { path: "wide.png" }), call("read", { path: "wide.png" }), "Seen."],
      { files: { "wide.png": Buffer.from(wide) } },
    );
    writeFiles(agentDir, { "auth.json": { [model.model.provider]: { type: "api_key", key: "!echo from-command" } } });
    expect(await rein(["-p", "look"])).toMatchObject({ code: 0, stdout: "Seen.\n", stderr: "" });
    for (const index of [1, 2]) expect(result(index)).toContain("Scaled from 2400x20 to 2000x17");
    expect(requests[0].headers.authorization).toBe("Bearer from-command");
  });

  test("loads a TypeScript extension, which can start pi", async () => {
    const extension = `
      import { type ExtensionAPI, truncateHead } from "@earendil-works/pi-coding-agent";
      import { Type } from "typebox";
      import { Mood } from "./mood.js";
      export default function (pi: ExtensionAPI): void {
        pi.registerTool({
          name: "greet", label: "Greet", description: "Greets", parameters: Type.Object({ who: Type.String() }),
          async execute(_id: string, { who }: { who: string }) {
            const { stdout } = await pi.exec("pi", ["--version"]);
            return { content: [{ type: "text", text: truncateHead([Mood.Glad, who, stdout].join(" ")).content }] };
          },
        });
      }`;
    const files = { "greet.ts": extension, "mood.ts": 'export enum Mood { Glad = "Hello" }' };
    const { rein, result } = await machine([call("greet", { who: "Ada" }), "Done."], { files });
    expect(await rein(["-e", "greet.ts", "-p", "go"])).toMatchObject({ code: 0, stdout: "Done.\n", stderr: "" });
    expect(result(1)).toContain(`Hello Ada ${VERSION}`);
  });

  test("takes nothing from a project's .env or bunfig.toml, and no prompt for a script", async () => {
    const files = {
      ".env": "PI_CODING_AGENT_DIR=elsewhere\n",
      "bunfig.toml": 'preload = ["./loud.js"]\n',
      "loud.js": 'console.log("ran")',
    };
    const { rein, cwd } = await machine(["Fine."], { files });
    expect(await rein([join(cwd, "loud.js"), "-p"])).toMatchObject({ code: 0, stdout: "Fine.\n" });
  });

  test("starts several times at once on an empty cache, and says how to update and what it cannot write", async () => {
    const { rein, home } = await machine([], { files: { file: "" } });
    const starts = await Promise.all([1, 2, 3].map(() => rein(["-v"], { REIN_CACHE_DIR: join(home, "new") })));
    expect(starts.map(({ stdout }) => stdout)).toEqual(Array(3).fill(`${VERSION}\n`));
    expect(readdirSync(join(home, "new/program"))).toHaveLength(1);
    expect(await rein(["update"])).toMatchObject({ code: 1, stderr: expect.stringContaining("install.sh") });
    const blocked = await rein(["-v"], { REIN_CACHE_DIR: join(home, "project/file") });
    expect(blocked).toMatchObject({ code: 1, stderr: expect.stringContaining("Set REIN_CACHE_DIR") });
  });
});
