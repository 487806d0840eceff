import fc from "fast-check";
import { expect, test } from "vitest";
import { signatureOf } from "./signatures.ts";

const signature = (parameters) => signatureOf({ name: "a-b", description: "", parameters }, "whole");

test("a schema that refers to itself in many ways stays short", () => {
  const anyOf = Array.from({ length: 30 }, (_, n) => ({ properties: { [`kind${n}`]: { $ref: "#/$defs/node" } } }));
  const text = signature({ properties: { document: { $ref: "#/$defs/node" } }, $defs: { node: { anyOf } } });
  expect(text).toContain("{ document?: { kind0?:");
  expect(text.length).toBeLessThan(20_000);
});

test("whatever a server gives as a schema has a signature", () => {
  const key = fc.constantFrom("type", "properties", "items", "anyOf", "allOf", "enum", "$ref", "required", "a");
  const leaf = fc.constantFrom("object", "array", "#", "#/properties/a", null, true, 1);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 5 }, leaf, fc.array(tie("value"), { maxLength: 3 }), fc.dictionary(key, tie("value"))),
  }));
  const hasSignature = (schema) => void expect(signature(schema)).toMatch(/^tools\.a_b\(args: .*\): Promise<string>$/);
  fc.assert(fc.property(value, hasSignature), { seed: 1, numRuns: 500 });
});
