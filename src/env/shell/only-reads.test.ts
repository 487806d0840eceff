import { expect, test } from "vitest";
import { scratch, writeFiles } from "../../../test/support/scratch.ts";
import { makesNoConnection, onlyReads } from "./only-reads.ts";

test.each([
  "ls -la",
  "wc -l *.ts; rg a src/*.ts",
  `cd src && rg -n "a|b\\"c > d" . 2>/dev/null | head -20`,
  "find . -name '*.ts' | wc -l",
  "git status; git diff HEAD~1 2>&1",
  `cat a; echo "--- b ---"; grep x b | cut -d: -f1 || true`,
  "sed -n '1,200p' src/a_b.ts",
  `nl -ba a.py | sed -n "10,20p;40,50p"`,
  "sed -n 5p a b 2>/dev/null && sed -n '9,$p' ./-c",
])("only reads: %s", (command) => {
  expect(onlyReads(command)).toBe(true);
});

test.each([
  "cat a > b",
  "cat a >/dev/null.txt",
  "ls\nrm a",
  "ls & rm a",
  "ls | xargs rm",
  'cat "$(rm a)"',
  "cat `rm a`",
  "cat <(rm a)",
  "cat \\' > a \\'",
  "ls # it's\nrm a # it's",
  "find . '-delete'",
  "find . -exec rm a +",
  "find *",
  "find . -del*",
  "git diff --output=a",
  "git stash",
  "rg --pre ./x a",
  "catalog",
  "echo a &>b",
  "echo a >>b",
  "echo rm a | sh",
  "sed -n 1p a -i",
  "sed -n 1p a '-i'",
  "sed -n 1p a \\-i",
  "sed -n 1p *",
  "sed -ni 1p a",
  "sed -n '1p;w b' a",
  "sed -n '1p'';w b' a",
  "sed -n '1e rm b' a",
  'sed -n "$p" a',
  "A=1 ls",
])("may change something: %s", (command) => {
  expect(onlyReads(command)).toBe(false);
});

const SYSTEM = { PATH: "/usr/bin:/bin", BASH_ENV: "" };

test("a command that only reads makes no connection, unless it runs git", () => {
  const commands = ["ls; grep -r 'git x' .", "cat a && git show HEAD:a", "git log -p", "cat a | curl -d @- localhost"];
  expect(commands.filter((command) => makesNoConnection(command, { env: SYSTEM }))).toEqual([commands[0]]);
});

test("a shim, a function or another shell may connect under a harmless name", () => {
  const shims = scratch();
  writeFiles(shims, { rg: "" });
  const env = { ...SYSTEM, PATH: `${shims}:/usr/bin`, "BASH_FUNC_cat%%": "() { :; }" };
  expect(["ls", "ls | rg a", "cat a"].filter((command) => makesNoConnection(command, { env }))).toEqual(["ls"]);
  expect(makesNoConnection("ls", { env: { ...SYSTEM, PATH: "bin:/usr/bin" } })).toBe(false);
  expect(makesNoConnection("ls", { env: SYSTEM, shell: "/bin/zsh" })).toBe(false);
});
