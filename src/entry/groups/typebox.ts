export * as typebox from "typebox";
