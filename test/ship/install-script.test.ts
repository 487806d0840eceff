import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT, world } from "../support/world.ts";

const NAME = `rein-${process.platform}-${process.arch}`;
const PROGRAM = "#!/bin/sh\necho 9.9.9\n";
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

async function installer(files) {
  const { launch, cwd } = await world([], { files: { "my bin/rein": "old", ...files } });
  const env = { REIN_INSTALL_DIR: join(cwd, "my bin") };
  return {
    install: (...args) => launch("sh", [join(ROOT, "install.sh"), ...args], { env }).done,
    installed: () => readdirSync(env.REIN_INSTALL_DIR).map((name) => readFileSync(join(cwd, "my bin", name), "utf8")),
  };
}

describe.skipIf(process.platform === "win32")("install.sh", () => {
  test.skipIf(spawnSync("curl", ["--version"]).error)("installs from a release's address", async () => {
    const release = { [`/v9/${NAME}`]: PROGRAM, [`/v9/${NAME}.sha256`]: `${sha256(PROGRAM)}  ${NAME}\n` };
    const server = createServer(({ url }, reply) => reply.writeHead(release[url] ? 200 : 404).end(release[url]));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const address = `http://127.0.0.1:${server.address().port}`;
    const { install, installed } = await installer();
    expect(await install(`${address}/v8`)).toMatchObject({ code: 1, stderr: expect.stringContaining("cannot get") });
    expect(installed()).toEqual(["old"]);
    expect((await install(`${address}/v9/`)).stdout).toMatch(/^Installed Rein 9\.9\.9 .*\nAdd .* to your PATH/);
    expect(installed()).toEqual([PROGRAM]);
  });

  test.each([
    ["an argument", {}, [sha256(PROGRAM)]],
    ["a file saved on Windows", { "copy.sha256": `\uFEFF${sha256(PROGRAM).toUpperCase()} *copy\r\n\r\n` }, []],
  ])("installs a local file, with the checksum from %s", async (_, files, args) => {
    const { install, installed } = await installer({ copy: PROGRAM, ...files });
    expect(await install("copy", ...args)).toMatchObject({ code: 0, stderr: "" });
    expect(installed()).toEqual([PROGRAM]);
  });

  test.each([
    ["a wrong checksum", ["copy", sha256("other")], "the checksum of copy is"],
    ["no checksum", ["copy"], "Pass the checksum"],
    ["a program that fails", ["broken", sha256("exit 3")], "does not run"],
    ["no source", [], "Usage"],
  ])("keeps what is installed after %s", async (_, args, message) => {
    const { install, installed } = await installer({ copy: PROGRAM, broken: "exit 3" });
    const { code, stderr } = await install(...args);
    expect(code).not.toBe(0);
    expect(stderr).toContain(message);
    expect(installed()).toEqual(["old"]);
  });
});
