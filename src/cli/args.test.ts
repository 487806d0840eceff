import fc from "fast-check";
import { expect, test } from "vitest";
import { parseArgs } from "./args.ts";

test("separates flags, files and prompts", () => {
  const words = ["-p", "one", "@a.txt", "--model=x:high", "-t", "read, ls", "-e", "a", "-e", "b", "-nbt", "two"];
  expect(parseArgs(words)).toMatchObject({
    print: true,
    model: "x:high",
    tools: ["read", "ls"],
    extension: ["a", "b"],
    noBuiltinTools: true,
    files: ["a.txt"],
    messages: ["one", "two"],
  });
});

test("a value may start with a dash", () => {
  expect(parseArgs(["--tools", "-write,+ls"]).tools).toEqual(["-write", "+ls"]);
});

test("a list typed as a prompt is not a flag", () => {
  expect(parseArgs(["- first\n- second"]).messages).toEqual(["- first\n- second"]);
});

test("the search after --list-models is optional", () => {
  expect(parseArgs(["--list-models", "--offline"])).toMatchObject({ listModels: "", offline: true });
  expect(parseArgs(["--list-models", "gpt"]).listModels).toBe("gpt");
});

test("an extension's switch leaves the next word to be the prompt", () => {
  expect(parseArgs(["--plan", "go"]).extensionFlags.get("plan")).toBe("go");
  const args = parseArgs(["--plan", "go"], (name) => name === "plan");
  expect([args.extensionFlags.get("plan"), args.messages]).toEqual([true, ["go"]]);
});

test.each([
  ["90", 90_000],
  ["1.5m", 90_000],
  ["250ms", 250],
])("--max-time %s", (typed, milliseconds) => {
  expect(parseArgs(["--max-time", typed]).maxTime).toBe(milliseconds);
});

test.each([
  [["-z"], "Unknown option: -z"],
  [["--model"], "--model needs a value"],
  [["--print=no"], "--print takes no value"],
  [["--thinking", "loud"], 'max, not "loud"'],
  [["--max-turns", "1.5"], "--max-turns takes a number above zero"],
  [["--fork", "a", "-c"], "--fork cannot be used together with --continue"],
  [["--provider", "a"], "--provider needs --model"],
])("%j is refused", (words, message) => {
  expect(() => parseArgs(words)).toThrow(message);
});

test("every word after -- is a prompt or a file", () => {
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.string(), fc.constantFrom("--", "-p", "--model"))), (words) => {
      expect(parseArgs(["--", ...words]).messages).toEqual(words.filter((word) => !/^@./.test(word)));
    }),
  );
});
