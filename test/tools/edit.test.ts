import { chmodSync, linkSync, lstatSync, statSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, edit, read, refusal, success, tool, toolWorld } from "./support.ts";

test("no byte outside an edit changes, in any encoding", async () => {
  const stray = (port) => Buffer.concat([Buffer.from(`é\nport=${port}\n`), Buffer.from([0xff])]);
  const files = (port) => ({
    latin: Buffer.from(`café\nport=${port}\n`, "latin1"),
    le: Buffer.from(`\ufeffcafé\r\nport=${port}\r\n`, "utf16le"),
    be: Buffer.from(`\ufeffcafé\nport=${port}`, "utf16le").swap16(),
    mark: Buffer.from(`\ufeffport=${port}\r\nb\nc\r\nd`),
    stray: stray(port),
  });
  const place = await toolWorld(files(1));
  await place.run([Object.keys(files(1)).map((name) => edit(name, "port=1", "port=2"))]);
  for (const [name, bytes] of Object.entries(files(2)))
    expect(place.read(name, "hex"), name).toBe(bytes.toString("hex"));
});

test("what cannot be edited safely is refused with its cause", async () => {
  const latin = Buffer.from("café port=1", "latin1");
  const place = await toolWorld({
    latin,
    binary: Buffer.from("\x89\0\x01port=1\0", "latin1"),
    huge: "port=1",
    locked: "port=1",
  });
  truncateSync(join(place.cwd, "huge"), 500e6);
  chmodSync(join(place.cwd, "locked"), 0o444);
  const results = await place.run([
    ["latin", "binary", "huge", "locked"].map((name) => edit(name, "port=1", "port=日")),
  ]);
  expect(results).toEqual(['Latin-1, cannot hold "日"', "binary", "the limit is 32.0MB", "read-only"].map(refusal));
  expect([place.read("latin", "latin1"), place.read("locked")]).toEqual(["café port=1", "port=1"]);
});

test("an edit breaks no two-byte character, and a path below a file names that file", async () => {
  // Second bytes that are `\` and `a`, and a first byte that Windows-1252 shows as `’`.
  const [japanese, chinese] = ["\x95\\\x8e\xa6", "\x92a"];
  const bytes = (text) => Buffer.from(text, "latin1");
  const files = { sjis: bytes(`${japanese}x\\y`), gbk: bytes(`${chinese} a`), latin: bytes("M\xfcller") };
  const place = await toolWorld(files);
  const everywhere = (path, oldText) => tool("edit", { path, edits: [{ oldText, newText: "Z", replaceAll: true }] });
  const results = await place.run([
    [everywhere("sjis", "\\"), everywhere("gbk", "a"), edit("gbk", "'a a", "'a b"), edit("sjis", "•\\", "•/")],
    [edit("sjis", "x\\y", "x/y"), edit("latin", "Müller", "Mütter"), tool("write", { path: "gbk/a/b", content: "" })],
  ]);
  expect(results.slice(0, 4)).toEqual(Array(4).fill(refusal("would break a two-byte character")));
  expect(results.at(-1)).toEqual(refusal("gbk is a file, not a folder"));
  const after = Object.keys(files).map((name) => place.read(name, "latin1"));
  expect(after).toEqual([`${japanese}x/y`, `${chinese} a`, "M\xfctter"]);
});

test("accents and signs in a Latin-1 file are not taken for halves of characters", async () => {
  const bytes = (text) => Buffer.from(text, "latin1");
  const place = await toolWorld({ es: bytes("¡Hola amigo! Está aquí, a 20°C"), de: bytes("Müller größer\nGrüße\n") });
  await place.run([edit("es", "Hola amigo", "Buenas"), edit("es", "C", "F"), edit("de", "größer", "groß")]);
  expect(place.read("es", "latin1")).toBe("¡Buenas! Está aquí, a 20°F");
  expect(place.read("de", "latin1")).toBe("Müller groß\nGrüße\n");
});

test("line ends and dollar signs are kept exactly", async () => {
  const place = await toolWorld({ a: "one\r\ntwo\nthree\r\nfour" });
  const [{ details }] = await place.run([edit("a", "one\ntwo\nthree", "one\n$&$1\nthree\nmore")]);
  expect(place.read("a")).toBe("one\r\n$&$1\nthree\r\nmore\r\nfour");
  expect(details).toMatchObject({ firstChangedLine: 2, diff: " 1 one\n-2 two\n+2 $&$1\n 3 three\n+4 more\n 4 four" });
});

test("a loose match changes only the matched span", async () => {
  const place = await toolWorld({ a: "“keep” — say(“hi”); ‘this’  \n“and this”  \n", b: "x = '\x1b[1m';\n" });
  await place.run([[edit("a", 'say("hi")', 'say("bye")'), edit("b", "x = '␛[1m'", "y = '␛[2m'")]]);
  expect(place.read("a")).toBe('“keep” — say("bye"); ‘this’  \n“and this”  \n');
  expect(place.read("b")).toBe("y = '\x1b[2m';\n");
});

test("a miss shows the nearest passage and its line; an ambiguous or failing edit changes nothing", async () => {
  const source = "// total\nfunction a() {\n\treturn 1;\n}\nfunction total(items) {\n\treturn items.length;\n}\n";
  const place = await toolWorld({ a: source });
  const results = await place.run([
    [
      edit("a", "function total(items) {\n    return items.length;", "x"),
      edit("a", "return item.size;", "x"),
      edit("a", "return", "x"),
      tool("edit", {
        path: "a",
        edits: [
          { oldText: "a()", newText: "b()" },
          { oldText: "on a", newText: "" },
        ],
      }),
    ],
  ]);
  expect(results).toEqual([
    refusal("line 5 and differs in indentation:\nfunction total(items) {\n\treturn items.length;"),
    refusal("line 6:\n\treturn items.length;"),
    refusal("lines 3, 6"),
    refusal("overlap"),
  ]);
  expect(place.read("a")).toBe(source);
});

test("a miss finds its like in a part of a long line, however far along", async () => {
  const long = "  if (code < 100 || code > 999) throw new RangeError('An invalid status. Use one from 100 to 999.');";
  const prose = `${"Many words come first. ".repeat(40)}The cache is kept for a week. ${"More follow. ".repeat(40)}`;
  const place = await toolWorld({ a: ` *         if (yes) {\n${long}\nThe cache.\n${prose}\n` });
  const misses = ["if (code < 100 ||  code > 999)", "The cache is kept for one week."];
  expect(await place.run([misses.map((oldText) => edit("a", oldText, "x"))])).toEqual([
    refusal(`line 2:\n${long}`),
    refusal("first. The cache is kept for a week. More"),
  ]);
});

test("edits sent as JSON strings, alone, or beside the path are applied", async () => {
  const place = await toolWorld({ a: "a b c d e f\n" });
  const change = (letter) => ({ oldText: letter, newText: letter.toUpperCase() });
  const forms = [
    { edits: JSON.stringify([change("a")]) },
    { edits: [JSON.stringify(change("b"))] },
    { edits: change("c") },
    change("d"),
    { oldText: null, newText: null, edits: [change("e")] },
    { edits: '[{"oldText":"f\n","newText":"F\n"}]' },
  ];
  await place.run([forms.map((form) => tool("edit", { path: "a", ...form }))]);
  expect(place.read("a")).toBe("A B C D E F\n");
});

test("one reply's calls take effect in order, through any link, and links and modes survive", async () => {
  const place = await toolWorld({ a: "one two", b: "one two" });
  const at = (name) => join(place.cwd, name);
  chmodSync(at("a"), 0o755);
  symlinkSync("a", at("soft"));
  linkSync(at("b"), at("hard"));
  const results = await place.run([
    [
      read("a"),
      edit("a", "one", "1"),
      edit("soft", "two", "2"),
      read("a"),
      edit("b", "one", "1"),
      edit("hard", "two", "2"),
      bash("cat b hard"),
    ],
  ]);
  expect(results).toEqual(Array(7).fill(success));
  expect([0, 3, 6].map((index) => results[index].text)).toEqual(["one two", "1 2", "1 21 2"]);
  expect([lstatSync(at("soft")).isSymbolicLink(), statSync(at("a")).mode & 0o777, statSync(at("b")).nlink]).toEqual([
    true,
    0o755,
    2,
  ]);
});
