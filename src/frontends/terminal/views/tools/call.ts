export interface ShownResult {
  content: { type: string; text?: string; data?: string; mimeType?: string }[];
  details?: any;
  isError: boolean;
  durationMs?: number;
}

/** All that is known of a tool call so far. Its arguments come from a model, half written or of any type. */
export interface ShownCall {
  name: string;
  args: any;
  cwd: string;
  argsComplete: boolean;
  startedAt?: number;
  result?: ShownResult;
  /** The result is the last one. */
  done: boolean;
}

export function resultText({ result }: ShownCall): string {
  return (result?.content ?? []).flatMap(({ type, text }) => (type === "text" && text) || []).join("\n");
}

export function textArgument(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function numberArgument(value: unknown): number {
  return typeof value === "number" ? value : Number(textArgument(value));
}
