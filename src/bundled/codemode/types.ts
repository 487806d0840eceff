export interface CodemodeNestedCall {
  id: string;
  name: string;
  /** The start of the arguments' JSON. */
  args: string;
  status: "running" | "ok" | "error" | "cancelled";
  durationMs?: number;
  error?: string;
}

export interface CodemodeToolDetails {
  calls: CodemodeNestedCall[];
  /** Holds all the output, where the result has only its start and end. */
  fullOutputPath?: string;
}

/** The data of a `codemode-store` entry: what one script stored. */
export interface CodemodeStoreEntryData {
  set: Record<string, unknown>;
  delete: string[];
}
