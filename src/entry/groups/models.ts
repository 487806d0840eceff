export type { AuthOverrides as ModelRuntimeAuthOverrides } from "../../ai/auth/keyring.ts";
export { providerKeyVariables, type Secrets } from "../../ai/auth/secrets.ts";
export { readStoredCredential } from "../../ai/auth/storage.ts";
export type { AuthStatus, CredentialStore } from "../../ai/auth/types.ts";
export type { Progress } from "../../ai/local/model.ts";
export { findInitialModel } from "../../ai/models/initial.ts";
export type { ResolvedRequestAuth } from "../../ai/models/registry.ts";
export { type ResolveCliModelResult, resolveCliModel, type ScopedModel } from "../../ai/models/resolve.ts";
export type { CreateModelRuntimeOptions } from "../../ai/models/runtime.ts";
export {
  type ModelScopeDiagnostic,
  type ResolveModelScopeResult,
  resolveModelScopeWithDiagnostics,
} from "../../ai/models/scope.ts";
export type { ModelRoute, ModelRouteReason, ModelRouteRequest, VirtualModelDefinition } from "../../ai/models/types.ts";
export { VIRTUAL_MODEL_STATE_ENTRY, type VirtualModelStateData } from "../../ai/models/virtual.ts";
