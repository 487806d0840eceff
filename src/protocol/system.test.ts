import fc from "fast-check";
import { expect, test } from "vitest";
import { getCurrentSystemMessage, getCurrentSystemPrompt, systemPatch } from "./system.ts";

const name = fc.constantFrom("a", "b", "c");
const tool = fc.record({ name, description: name, parameters: fc.constant({ type: "object" }) });
const state = fc.record({
  sections: fc.dictionary(name, name),
  tools: fc.uniqueArray(tool, { selector: (tool) => tool.name }),
});

test("patches replay to the state that was wanted, and an unchanged state needs none", () => {
  const byName = (tools = []) => Object.fromEntries(tools.map((tool) => [tool.name, tool]));
  const property = fc.property(fc.array(state), (states) => {
    const messages = [];
    for (const wanted of states) {
      messages.push(JSON.parse(JSON.stringify(systemPatch(messages, wanted) ?? { role: "user" })));
      const current = getCurrentSystemMessage(messages);
      expect(current?.sections ?? {}).toEqual(wanted.sections);
      expect(byName(current?.toolsAdded)).toEqual(byName(wanted.tools));
      expect(systemPatch(messages, wanted)).toBeUndefined();
    }
  });
  fc.assert(property);
});

test("later content is appended, and a replaced section keeps its place", () => {
  const messages = [
    { role: "system", content: "base", sections: { a: "one", b: "two" } },
    { role: "system", content: [{ type: "text", text: "more" }], sections: { a: "uno" } },
  ];
  expect(getCurrentSystemPrompt(messages)).toBe("base\n\nmore\n\nuno\n\ntwo");
});
