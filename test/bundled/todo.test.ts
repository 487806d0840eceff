import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { call, world } from "../support/world.ts";
import { overRpc } from "./support.ts";

const list = (...statuses) =>
  call("todo", { items: statuses.map((status, index) => ({ text: `Step ${index + 1}`, status })) });
const widget = (rpc) => rpc.shown("setWidget").at(-1)?.widgetLines?.map(stripVTControlCharacters);

test("the list follows the branch, and survives a reload, a restart and a compaction", async () => {
  const script = [list("doing", "pending"), "one", list("done", "doing"), "two"];
  const setting = await world(({ index }) => script[index] ?? "A summary without the list.", {
    settings: { rein: { features: ["todo"] }, compaction: { keepRecentTokens: 1 } },
  });
  const [early, late] = [
    ["0 of 2 done", "● Step 1", "○ Step 2"],
    ["1 of 2 done", "✓ Step 1", "● Step 2"],
  ];
  const first = overRpc(setting, []);
  await first.prompt("first");
  expect(widget(first)).toEqual(early);
  await first.prompt("second");
  await first.send("reload");
  expect(widget(first)).toEqual(late);
  await first.quit();

  const second = overRpc(setting, ["-c"]);
  expect(await second.send("compact")).toMatchObject({ success: true });
  await second.prompt("third");
  expect(widget(second)).toEqual(late);
  expect(setting.requests.at(-1).text).toMatch(/todo list is now.*Step 2.*doing/);

  const { data } = await second.send("get_fork_messages");
  await second.send("navigate_tree", { entryId: data.messages[1].entryId });
  expect(widget(second)).toEqual(early);
  await second.send("navigate_tree", { entryId: data.messages[0].entryId });
  expect(widget(second)).toBeUndefined();
});

test("a long list shows the part being worked on, and a finished one goes", async () => {
  const setting = await world([
    list(...Array(10).fill("done"), "doing", ...Array(9).fill("pending")),
    "on it",
    list("done"),
    "done",
  ]);
  const rpc = overRpc(setting, ["--with", "todo"]);
  await rpc.prompt("go");
  expect(widget(rpc).slice(0, 3)).toEqual(["10 of 20 done", "✓ Step 10", "● Step 11"]);
  expect(widget(rpc)).toHaveLength(7);
  await rpc.prompt("finish");
  expect(widget(rpc)).toBeUndefined();
});
