export { type FeatureName, features } from "../../bundled/features.ts";
export { resolvePath } from "../../disk/paths.ts";
