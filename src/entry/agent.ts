export * from "./groups/agent.ts";
