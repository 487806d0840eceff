export * as compile from "typebox/compile";
