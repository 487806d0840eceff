export * from "./groups/tui.ts";
