// Stand-ins for types of other folders.
export type AgentSession = any;
