import { join } from "node:path";
import { dataDir } from "../../disk/paths.ts";
import type { Environment } from "../environment.ts";
import { entriesOf } from "../look.ts";
import type { JobTable, JobTableHost } from "./job-table.ts";
import type { BackgroundJob, BackgroundJobs } from "./types.ts";

export const recordsFolder = (): string => join(dataDir(), "jobs");

/** A session's jobs, as programs and front ends see them. What follows them is loaded at the first command. */
export class SessionJobs implements BackgroundJobs {
  /** Told what the model should know, and whether the user should see it too. */
  onNews?: (text: string, isShown: boolean) => void;
  isKeptByDefault?: () => boolean;
  table?: JobTable;
  readonly #listeners = new Set<() => void>();
  readonly #host: JobTableHost;
  #isKept?: boolean;

  constructor(place: Pick<JobTableHost, "cwd" | "isLocal" | "mask">) {
    this.#host = {
      ...place,
      isKept: () => this.#isKept ?? this.isKeptByDefault?.() ?? false,
      tell: (text, isShown) => this.onNews?.(text, isShown),
      changed: () => {
        for (const listener of this.#listeners) listener();
      },
    };
  }

  /** The same environment, whose commands are followed. */
  wrap(inner: Environment): Environment {
    const exec: Environment["exec"] = async (command, options) =>
      options.quiet ? inner.exec(command, options) : (this.table ?? (await this.load())).exec(inner, command, options);
    return { ...inner, exec };
  }

  /** Call it before a shell starts, since the table passes over the processes that are older than itself. */
  async load(): Promise<JobTable> {
    const { JobTable } = await import("./job-table.ts");
    this.table ??= new JobTable(this.#host);
    return this.table;
  }

  get count(): number {
    return this.table?.running.length ?? 0;
  }

  get foregroundSince(): number | undefined {
    return this.table?.foregroundSince;
  }

  async list(): Promise<BackgroundJob[]> {
    return this.table || entriesOf(recordsFolder()).length ? (await this.load()).list() : [];
  }

  async output(id: number): Promise<string> {
    return (await this.load()).output(id);
  }

  async stop(id: number, options?: { byModel?: boolean }): Promise<void> {
    return (await this.load()).stop(id, options);
  }

  keep(isKept = true): void {
    this.#isKept = isKept;
  }

  background(): number {
    return this.table?.background() ?? 0;
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}
