import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { projectFiles } from "../../src/env/secrets/sources.ts";
import { watchedFolders } from "../../src/env/watched-folders.ts";
import { Tree } from "../../src/session/checkpoints/record/tree.ts";
import { CheckpointStore } from "../../src/session/checkpoints/store.ts";
import { scratch } from "../support/scratch.ts";

test("the search for .env files misses none while checkpoints list the folders for it", async () => {
  const names = ["a/b/.env", "dist/.env", "own/data/.env", "var/.env.local"];
  const root = scratch({ ...Object.fromEntries(names.map((name) => [name, ""])), ".gitignore": "dist\nvar\n.env*\n" });
  const workspace = { root, own: new Set(["own/data"]), maxBytes: 2 ** 30 };
  const tree = new Tree(workspace, new CheckpointStore(scratch()));
  await tree.sync({ isBaseline: true });
  expect(projectFiles(root).sort()).toEqual(names.map((name) => join(root, name)));
  // Without watchers, the system is asked.
  expect(watchedFolders.get(root)(join(root, "a")) ?? { folders: ["b"] }).toMatchObject({ folders: ["b"] });

  writeFileSync(join(root, "a/.env"), "");
  await vi.waitUntil(() => projectFiles(root).includes(join(root, "a/.env")), { timeout: 30_000 });
  tree.close();
  expect(watchedFolders.has(root)).toBe(false);
});
