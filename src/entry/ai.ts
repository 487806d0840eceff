export * from "./groups/wires.ts";
export * from "./groups/ai-models.ts";
export * from "./groups/schema.ts";
