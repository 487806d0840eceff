import { expect, test } from "vitest";
import { world } from "../support/world.ts";
import { rpc } from "./support.ts";

test("get_tree gives a session of many thousand entries", async () => {
  const { start } = await world();
  const agent = rpc(start, ["--no-session"]);
  agent.write(...Array.from({ length: 5000 }, (_, n) => ({ type: "set_session_name", name: String(n) })));
  let [node] = (await agent.send("get_tree")).data.tree;
  while (node.children.length) [node] = node.children;
  expect(node.entry.name).toBe("4999");
});
