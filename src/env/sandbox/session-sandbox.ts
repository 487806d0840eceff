import { resolvePath } from "../../disk/paths.ts";
import type { Environment } from "../environment.ts";
import { SessionJobs } from "../jobs/session-jobs.ts";
import { lazyEnvironment } from "../local.ts";
import type { Secrets } from "../secrets/secrets.ts";
import type { Enforcement } from "./enforce.ts";
import type { SandboxHost, SandboxState } from "./host.ts";
import { systemSandbox } from "./system/backend.ts";
import type { Sandbox, SandboxBackend, SandboxMode, SandboxReport } from "./types.ts";

/** From the loosest to the strictest. */
export const SANDBOX_MODES: SandboxMode[] = ["off", "default", "strict"];

/** An environment that confines the tools by itself. */
export interface Elsewhere {
  environment: Environment;
  backend: "docker" | "ssh" | "custom";
  /** The words for it in a status line. */
  label: string;
  /** The folder to work in there. */
  cwd?: string;
}

export interface SandboxSetup {
  cwd: string;
  /** Absent where nobody chose one. */
  mode?: SandboxMode;
  elsewhere?: Elsewhere;
  secrets: Secrets;
  loadHost(): Promise<SandboxHost>;
}

/** A session's sandbox, as programs and extensions see it. What enforces it is loaded at the first tool call. */
export class SessionSandbox implements Sandbox, SandboxState {
  mode: SandboxMode = "default";
  readonly environment: Environment;
  readonly jobs: SessionJobs;
  ask?: Sandbox["ask"];
  confirmUnconfined?: Sandbox["confirmUnconfined"];
  onNotice?: Sandbox["onNotice"];
  isNamed = false;
  readonly elsewhere?: Elsewhere;
  readonly secrets: Secrets;
  grants: readonly string[] = [];
  attached: readonly string[] = [];
  exceptions?: readonly string[];
  readonly #setup: SandboxSetup;
  readonly #isInside = process.env.REIN_SANDBOXED === "1";
  #enforcement?: Promise<Enforcement>;
  #started?: Promise<void>;

  constructor(setup: SandboxSetup) {
    const { cwd, mode, elsewhere, secrets } = setup;
    this.#setup = setup;
    if (mode !== undefined) this.setMode(mode);
    this.elsewhere = elsewhere;
    this.secrets = secrets;
    this.jobs = new SessionJobs({ cwd, isLocal: !elsewhere, mask: (text) => secrets.mask(text) });
    this.environment = lazyEnvironment(async () => {
      const inner = elsewhere
        ? (await import("./elsewhere.ts")).readOnlyAware(elsewhere.environment, this)
        : (await this.#enforced()).environment;
      return this.jobs.wrap(secrets.wrap(inner));
    });
  }

  #enforced(): Promise<Enforcement> {
    this.#enforcement ??= Promise.all([import("./enforce.ts"), this.#setup.loadHost()]).then(([{ enforce }, host]) =>
      enforce(this, host),
    );
    return this.#enforcement;
  }

  get isReadOnly(): boolean {
    return this.exceptions !== undefined;
  }

  get isInherited(): boolean {
    return this.#isInside && this.mode !== "strict" && !this.isReadOnly;
  }

  get backend(): SandboxBackend {
    if (this.elsewhere) return this.elsewhere.backend;
    if (this.isInherited) return "parent";
    return this.mode === "off" && !this.isReadOnly ? "none" : systemSandbox(this.#setup.cwd).backend;
  }

  get problem(): string | undefined {
    if (this.backend !== "none" || (this.mode === "off" && !this.isReadOnly)) return undefined;
    return systemSandbox(this.#setup.cwd).problem;
  }

  get confinesCommands(): boolean {
    return ["bubblewrap", "unshare", "seatbelt"].includes(this.backend);
  }

  /** Whether the model's tools are to be confined by Rein's own policy. It starts nothing. */
  get isOwn(): boolean {
    return !this.elsewhere && this.mode !== "off";
  }

  get label(): string {
    const isMissing = !this.isInherited && this.mode !== "off" && systemSandbox(this.#setup.cwd, false).problem;
    const kind = isMissing ? "no sandbox" : this.mode === "default" ? "sandbox" : `sandbox ${this.mode}`;
    const place = this.elsewhere?.label ?? kind;
    return this.isReadOnly ? `${place}, read-only` : place;
  }

  async allow(grant: string, scope: "session" | "project" = "session"): Promise<void> {
    const { parseGrant, saveGrant } = await import("./grants.ts");
    const parsed = parseGrant(grant, this.#setup.cwd);
    if (scope === "project") await saveGrant(this.#setup.cwd, parsed);
    if (!this.grants.includes(parsed)) this.grants = [...this.grants, parsed];
  }

  async allowRead(path: string, scope?: "session" | "project"): Promise<void> {
    return this.allow((await import("./grants.ts")).FOR_READING + path, scope);
  }

  async request(path: string, { access = "write", reason }: Parameters<Sandbox["request"]>[1] = {}): Promise<boolean> {
    if (access !== "read" && access !== "write")
      throw new Error(`access must be read or write, not ${JSON.stringify(access)}.`);
    if (this.elsewhere) return false;
    return (await this.#enforced()).request(resolvePath(path, this.#setup.cwd), access, reason);
  }

  setMode(mode: SandboxMode): void {
    if (!SANDBOX_MODES.includes(mode))
      throw new Error(`sandbox must be one of ${SANDBOX_MODES.join(", ")}, not ${JSON.stringify(mode)}.`);
    if (this.elsewhere) throw new Error(`The tools run in ${this.elsewhere.label}, so the mode cannot be changed.`);
    this.mode = mode;
    this.isNamed = true;
  }

  async report(): Promise<SandboxReport> {
    const { mode, backend, problem, isReadOnly } = this;
    return { mode, backend, problem, isReadOnly, ...(await this.#enforced()).report() };
  }

  /** Resolves once the processes that the first command needs are starting. If they fail, that command says why. */
  async start(signal?: AbortSignal): Promise<void> {
    if (!this.isOwn || this.isInherited) return;
    this.#started ??= this.#start(signal).catch(() => {});
    await this.#started;
  }

  async #start(signal?: AbortSignal): Promise<void> {
    // Only an environment that has been used is disposed of with the session.
    await this.environment.stat("/");
    await this.jobs.load();
    await (await this.#enforced()).start(signal);
  }

  /** Does ahead of time what a prompt's first command would wait for. It asks nothing and says nothing. */
  async prepare(signal: AbortSignal): Promise<void> {
    await this.start(signal);
    // The first search for secrets reads every folder of the project.
    if (this.#started && !signal.aborted) this.mask("");
  }

  /** Runs something of the user's own, which is then not taken for the work of a background job. */
  async agreed<Result>(action: () => Promise<Result>): Promise<Result> {
    return this.#enforcement ? (await this.#enforcement).agreed(action) : action();
  }

  attach(paths: string[]): void {
    if (paths.length) this.attached = [...this.attached, ...paths.map((path) => resolvePath(path, this.#setup.cwd))];
  }

  setReadOnly(readOnly: boolean, { except = [] }: { except?: string[] } = {}): void {
    this.exceptions = readOnly ? except.map((path) => resolvePath(path, this.#setup.cwd)) : undefined;
  }

  mask<Value>(value: Value): Value {
    return this.secrets.mask(value);
  }

  maskVariables(variables: Record<string, string>): void {
    this.secrets.addVariables(variables);
  }

  toJSON(): Pick<Sandbox, "mode" | "backend" | "problem" | "grants" | "isReadOnly"> {
    const { mode, backend, problem, grants, isReadOnly } = this;
    return { mode, backend, problem, grants, isReadOnly };
  }

  toString(): string {
    return this.label;
  }
}
