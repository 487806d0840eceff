import { join } from "node:path";
import { packageDir } from "../disk/paths.ts";

export const getDocsPath = (): string => join(packageDir(), "docs");
export const getExamplesPath = (): string => join(packageDir(), "examples");
export const getReadmePath = (): string => join(packageDir(), "README.md");
