export interface Subcommand {
  usage: string;
  help: string;
  load(): Promise<{ run(args: string[]): Promise<number> }>;
}

/** What `rein NAME …` runs. Each module loads only when it is asked for. */
export const SUBCOMMANDS: Record<string, Subcommand> = {};
