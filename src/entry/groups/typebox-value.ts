export * as value from "typebox/value";
