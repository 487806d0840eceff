import fc from "fast-check";
import { expect, test } from "vitest";
import { keep, serialise } from "./body.ts";

test("each body is its own JSON, and stays so, whatever the bodies before and after it share with it", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constant("é".repeat(20_000)));
  const change = fc.record({ cut: fc.nat(3), added: fc.array(fc.tuple(text, fc.nat(5)), { maxLength: 4 }) });
  const property = fc.property(fc.array(change), (changes) => {
    let messages = [];
    const bodies = changes.map(({ cut, added }) => {
      const fresh = added.map(([content, kind]) => (kind ? keep({ content }) : { content: [keep({ content })] }));
      messages = [...messages.slice(0, Math.max(0, messages.length - cut + 2)), ...fresh];
      const body = { first: messages[0], others: [1, null, ...messages.slice(1)], messages };
      return { json: JSON.stringify(body), pieces: serialise(body) };
    });
    for (const { json, pieces } of bodies) expect(Buffer.concat(pieces).toString() === json).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
