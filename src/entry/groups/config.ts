export { loadProjectContextFiles } from "../../config/resources/context-files.ts";
export { parseFrontmatter, stripFrontmatter } from "../../config/resources/frontmatter.ts";
export {
  formatSkillsForPrompt,
  type LoadSkillsResult,
  type ParsedSkillBlock,
  parseSkillBlock,
  type Skill,
  type SkillFrontmatter,
} from "../../config/resources/skills.ts";
export type { PromptTemplate } from "../../config/resources/templates.ts";
export {
  createSyntheticSourceInfo,
  type PathMetadata,
  type ResolvedResource,
  type ResourceCollision,
  type ResourceDiagnostic,
  type SourceInfo,
} from "../../config/resources/types.ts";
export {
  hasTrustRequiringProjectResources,
  type ProjectTrustDecision,
  ProjectTrustStore,
  type ProjectTrustStoreEntry,
  type ProjectTrustUpdate,
} from "../../config/trust/store.ts";
export { CONFIG_DIR_NAME, getAgentDir } from "../../disk/paths.ts";
export { VERSION } from "../../disk/version.ts";
