export { type Static, type TSchema, Type } from "typebox";
export { StringEnum } from "../../protocol/string-enum.ts";
export { validateToolArguments, validateToolCall } from "../../protocol/validate.ts";
