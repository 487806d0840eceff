export { interpolate, resolveValue } from "../../ai/auth/values.ts";
export { readJsonObject } from "../../disk/json-file.ts";
export { type JsonChange, updateJsonFile, withFileLock } from "../../disk/json-update.ts";
export { cacheDir, resolvePath } from "../../disk/paths.ts";
export { readText, writeAtomically } from "../../disk/text-file.ts";
export type { Content } from "../../protocol/messages.ts";
export { pause } from "../../protocol/pause.ts";
export { messageOf, printable, textOf } from "../../protocol/text.ts";
export { detectSupportedImageMimeType } from "../../tools/images/mime.ts";
