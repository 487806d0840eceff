import { expect, test } from "vitest";
import { identityOf, parseSource } from "./source.ts";

test.each([
  ["git:git.test/a/b@v1", "https://git.test/a/b", "v1"],
  ["git:git@git.test:a/b.git@feature/x", "git@git.test:a/b.git", "feature/x"],
  ["git@git.test:a/b", "git@git.test:a/b", undefined],
  ["https://Git.test/a/b/", "https://Git.test/a/b/", undefined],
  ["git+https://me@git.test/a/b#main", "https://me@git.test/a/b", "main"],
  ["git:ssh://git@git.test:2222/a/b", "ssh://git@git.test:2222/a/b", undefined],
  ["git://git.test/a/b", "git://git.test/a/b", undefined],
])("%s is the one repository", (text, url, ref) => {
  const source = parseSource(text, "/");
  expect([source.url, source.ref, identityOf(source)]).toEqual([url, ref, "git:git.test/a/b"]);
});

test("only an exact npm version is pinned", () => {
  expect(parseSource("npm:@a/b@1.2.3", "/")).toMatchObject({ name: "@a/b", pinned: "1.2.3" });
  expect(parseSource("npm:b@^1.2.3", "/")).toMatchObject({ name: "b", pinned: undefined });
});

test.each(["npm:", "npm:../x", "npm:--global", "git:host", "git:host/../x", "git:host/a/b@--force", " "])(
  "%j is refused",
  (text) => {
    expect(() => parseSource(text, "/")).toThrow(/names no|empty/);
  },
);
