import { expect, test } from "vitest";
import { FileIndex } from "./file-index.ts";

const { signal } = new AbortController();

test("files and their folders are found by any letters, in any case", async () => {
  const index = new FileIndex(async () => ["top.md", "src/a/[id].ts", "src/a/Über.ts", "src/b.ts"]);
  expect(await index.search("[id]", signal)).toEqual(["src/a/[id].ts"]);
  expect(await index.search("über", signal)).toEqual(["src/a/Über.ts"]);
  expect((await index.search("src", signal)).slice(0, 2)).toEqual(["src/", "src/a/"]);
});

test("a large project answers from its last list, and waits for the next only when that has no match", async () => {
  const files = Array.from({ length: 30_000 }, (_, number) => `lib/file-${number}.ts`);
  let finish = () => {};
  const lists = [files, new Promise((resolve) => (finish = resolve))];
  const index = new FileIndex(async () => lists.shift());
  await index.search("", signal);
  await index.search("", signal);
  expect(await index.search("file-29999", signal)).toEqual(["lib/file-29999.ts"]);
  const found = index.search("new", signal);
  finish([...files, "new.ts"]);
  expect(await found).toEqual(["new.ts"]);
});
