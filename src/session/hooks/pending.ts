// Stand-ins for types of other folders.
export type CompactionPreparation = any;
export type AgentSession = any;
