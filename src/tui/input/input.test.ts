import fc from "fast-check";
import { expect, test } from "vitest";
import { isKeyRelease, matchesKey, parseKey, typedText } from "./keys.ts";
import { parseMouse } from "./mouse.ts";
import { StdinBuffer } from "./stdin-buffer.ts";

test.each([
  ["\r", "enter"],
  ["\x03", "ctrl+c"],
  ["\x1f", "ctrl+-"],
  ["\x1b", "esc"],
  ["\x7f", "backspace"],
  ["\x1b\r", "alt+enter"],
  ["\x1bb", "alt+b"],
  ["\x1b\x7f", "alt+backspace"],
  ["\x1b\x1d", "ctrl+alt+]"],
  ["\x1bOA", "up"],
  ["\x1b[1;5D", "ctrl+left"],
  ["\x1b\x1b[A", "alt+up"],
  ["\x1b[Z", "shift+tab"],
  ["\x1b[5~", "pageUp"],
  ["\x1b[15;2~", "shift+f5"],
  ["L", "shift+l"],
  ["\x1b[13;2u", "shift+enter"],
  ["\x1b[112;6u", "ctrl+shift+p"],
  ["\x1b[99;69u", "ctrl+c"],
  ["\x1b[1089::99;5u", "ctrl+c"],
  ["\x1b[57414u", "enter"],
  ["\x1b[61:43;6u", "ctrl++"],
  ["\x1b[27;2;13~", "shift+enter"],
  ["\x1b[27;6;80~", "shift+ctrl+p"],
])("%j is %s and no other key", (data, key) => {
  expect(matchesKey(data, key)).toBe(true);
  expect(matchesKey(data, `super+${key}`)).toBe(false);
  expect(matchesKey(data, "x")).toBe(false);
});

test("releases are told apart, and only keys without Ctrl or Alt type text", () => {
  expect(["\x1b[97;1:3u", "\x1b[1;1:3A", "\x1b[97u", "\x1b[200~a:3u\x1b[201~"].map(isKeyRelease)).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(["é", "\x1b[97:65;2u", "\x1b[27;2;33~", "\x1b[97;5u", "\x1b[57441;2u"].map(typedText)).toEqual([
    "é",
    "A",
    "!",
    undefined,
    undefined,
  ]);
});

function split(chunks) {
  const buffer = new StdinBuffer();
  const events = [];
  buffer.on("data", (data) => events.push(data)).on("paste", (text) => events.push(`\x1b[200~${text}\x1b[201~`));
  for (const chunk of chunks) buffer.process(chunk);
  return [...events, ...buffer.flush()];
}

test("input gives the same keys however it is cut into chunks", () => {
  const keys = [
    "a",
    "😀",
    "\r",
    "\x1b[A",
    "\x1bOP",
    "\x1bx",
    "\x1b[13;2u",
    "\x1b[<0;10;5M",
    "\x1b]11;rgb:00/00/00\x1b\\",
    "\x1b[200~x\x1b[A\ry\x1b[201~",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...keys)), fc.integer({ min: 1, max: 9 }), (sent, size) => {
      expect(split(sent.join("").match(new RegExp(`.{1,${size}}`, "gsu")) ?? [])).toEqual(sent);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("noise never throws, is never lost, and never types a control character", () => {
  const noise = fc.string({ unit: fc.constantFrom(..."\x1b\x1b[[]O<;:01379uM~$_P\x07\\a\x9b"), maxLength: 30 });
  fc.assert(
    fc.property(noise, (bytes) => {
      const events = split([bytes]);
      expect(events.join("")).toBe(bytes);
      for (const data of events) {
        parseKey(data);
        parseMouse(data, 80, 24);
        expect(typedText(data) ?? "").not.toMatch(/[\0-\x1f\x7f-\x9f]/);
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("a lone ESC becomes the Escape key", async () => {
  const buffer = new StdinBuffer();
  const key = new Promise((resolve) => buffer.on("data", resolve));
  buffer.process("\x1b");
  expect(await key).toBe("\x1b");
});
