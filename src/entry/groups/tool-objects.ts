export * from "../../sdk/short/tool-objects.ts";
