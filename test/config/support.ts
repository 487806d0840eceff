import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { DefaultResourceLoader } from "../../src/sdk/resources/loader.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

export const skill = (description, more = "") => `---\ndescription: ${description}\n${more}---\nDo as told.\n`;
export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** A loaded `DefaultResourceLoader` for `files`, where `agent/` is the agent folder and `project/` the project. */
export async function loaded(files, options = {}) {
  const root = scratch({ "project/.git/HEAD": "", ...files });
  const place = { cwd: join(root, "project"), agentDir: join(root, "agent") };
  const loader = new DefaultResourceLoader({ ...place, ...(typeof options === "function" ? options(root) : options) });
  await loader.reload();
  return { root, loader, ...place };
}

/** Every file and folder under `folder`, with its content. */
export function snapshot(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .map((entry) => ({ entry, path: join(entry.parentPath, entry.name) }))
    .map(({ entry, path }) => `${path} ${entry.isFile() ? readFileSync(path, "utf8") : ""}`)
    .sort();
}

/** A git repository. `commit(files)` adds to it. */
export function repository(files, folder = scratch()) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], {
      cwd: folder,
      encoding: "utf8",
    });
  function commit(changes) {
    writeFiles(folder, changes);
    git("add", "-A");
    git("commit", "-qm", "Change");
  }
  writeFiles(folder, files);
  git("init", "-q", "-b", "main");
  commit({});
  return { folder, git, commit, url: `file://${folder}` };
}

/** Variables under which git finds `https://git.test/NAME` in `folder/NAME`. */
export const gitHost = (folder) => ({
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: `url.file://${folder}/.insteadOf`,
  GIT_CONFIG_VALUE_0: "https://git.test/",
});

/** An npm registry on loopback. `env` points npm at it. */
export async function registry() {
  const documents = new Map();
  const requests = [];
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url.slice(1));
    const found = documents.get(path);
    requests.push(path);
    response.writeHead(found ? 200 : 404).end(Buffer.isBuffer(found) ? found : JSON.stringify(found ?? {}));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;

  function publish(manifest, files = {}) {
    const folder = scratch();
    writeFiles(join(folder, "package"), { "package.json": manifest, ...files });
    const tarball = execFileSync("tar", ["-czf", "-", "package"], { cwd: folder });
    const { name, version } = manifest;
    const path = `${name}/-/${version}.tgz`;
    const dist = { tarball: url + path, shasum: createHash("sha1").update(tarball).digest("hex") };
    const versions = { ...documents.get(name)?.versions, [version]: { ...manifest, dist } };
    documents.set(path, tarball).set(name, { name, versions, "dist-tags": { latest: version } });
  }
  const env = {
    npm_config_registry: url,
    NPM_CONFIG_REGISTRY: url,
    npm_config_cache: scratch(),
    npm_config_update_notifier: "false",
    npm_config_prefer_offline: "false",
    npm_config_audit: "false",
    npm_config_ignore_scripts: "false",
    PI_OFFLINE: "",
  };
  return { publish, requests, env };
}
