// Stand-ins for types of other folders.
export type CompactionPreparation = any;
export type ModelRegistry = any;
export type ScopedModel = any;
export type Provider = any;
export type ProviderConfig = any;
export type VirtualModelDefinition<_T = unknown> = any;
export type AgentSession = any;
