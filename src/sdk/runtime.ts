import type { ProjectTrustContext, ReplacedSessionContext } from "../extensions/types/context.ts";
import type { SessionManager } from "../log/session-manager.ts";
import {
  assertCwdExists,
  emptySibling,
  forkedSibling,
  importedSibling,
  movedSibling,
  openedSibling,
} from "../log/siblings.ts";
import type { AgentSessionEventListener } from "../protocol/events.ts";
import type { SessionStartEvent } from "../session/hooks/session-events.ts";
import type { AgentSession } from "./agent-session.ts";
import type { CreateAgentSessionResult } from "./create.ts";
import type { AgentSessionRuntimeDiagnostic, AgentSessionServices } from "./services.ts";

export interface CreateAgentSessionRuntimeResult extends CreateAgentSessionResult {
  services: AgentSessionServices;
  diagnostics: AgentSessionRuntimeDiagnostic[];
}

export interface SessionTarget {
  cwd: string;
  agentDir: string;
  sessionManager: SessionManager;
  sessionStartEvent?: SessionStartEvent;
  projectTrustContext?: ProjectTrustContext;
}

/** Makes the services and the session for a folder. It is called again whenever the session is replaced. */
export type CreateAgentSessionRuntimeFactory = (target: SessionTarget) => Promise<CreateAgentSessionRuntimeResult>;

type WithSession = { withSession?: (ctx: ReplacedSessionContext) => Promise<void> };
type Outcome = Promise<{ cancelled: boolean }>;

export async function createAgentSessionRuntime(
  create: CreateAgentSessionRuntimeFactory,
  target: SessionTarget,
): Promise<AgentSessionRuntime> {
  assertCwdExists(target.sessionManager, target.cwd);
  const { session, services, diagnostics, modelFallbackMessage } = await create(target);
  return new AgentSessionRuntime(session, services, create, diagnostics, modelFallbackMessage);
}

/** Holds the current session, and replaces it with a new, resumed, forked or imported one. */
export class AgentSessionRuntime implements AsyncDisposable {
  session: AgentSession;
  services: AgentSessionServices;
  diagnostics: readonly AgentSessionRuntimeDiagnostic[];
  modelFallbackMessage: string | undefined;
  readonly #create: CreateAgentSessionRuntimeFactory;
  readonly #listeners = new Set<AgentSessionEventListener>();
  readonly #reported = new Set<string>();
  #rebind?: (session: AgentSession) => Promise<void>;
  #beforeInvalidate?: () => void;

  constructor(
    session: AgentSession,
    services: AgentSessionServices,
    create: CreateAgentSessionRuntimeFactory,
    diagnostics: AgentSessionRuntimeDiagnostic[] = [],
    modelFallbackMessage?: string,
  ) {
    this.session = session;
    this.services = services;
    this.diagnostics = diagnostics;
    this.modelFallbackMessage = modelFallbackMessage;
    this.#create = create;
    this.#forwardEvents();
  }

  get cwd(): string {
    return this.services.cwd;
  }

  /** Hears the current session, whichever that is. */
  subscribe(listener: AgentSessionEventListener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Each diagnostic is given once, though every replacement collects it again. */
  takeUnreportedDiagnostics(): AgentSessionRuntimeDiagnostic[] {
    return this.diagnostics.filter(({ type, message }) => {
      const key = `${type}: ${message}`;
      return !this.#reported.has(key) && this.#reported.add(key);
    });
  }

  /** Called with each replacement, to bind its extensions. */
  setRebindSession(rebind?: (session: AgentSession) => Promise<void>): void {
    this.#rebind = rebind;
  }

  /** Called after `session_shutdown`, while the old extensions may still be used. */
  setBeforeSessionInvalidate(callback?: () => void): void {
    this.#beforeInvalidate = callback;
  }

  async newSession(
    options: WithSession & { parentSession?: string; setup?: (log: SessionManager) => Promise<void> } = {},
  ): Outcome {
    if (await this.#refusesSwitch("new")) return { cancelled: true };
    const log = await emptySibling(this.session.sessionManager, this.cwd, options.parentSession);
    return this.#replace("new", log, options);
  }

  /** `target` is a session file or, where sessions are kept in a store, an id. */
  async switchSession(
    target: string,
    options: WithSession & {
      cwdOverride?: string;
      projectTrustContextFactory?: (cwd: string) => ProjectTrustContext;
    } = {},
  ): Outcome {
    if (await this.#refusesSwitch("resume", target)) return { cancelled: true };
    await this.session.abort();
    // A store has one writer for a session, and this is it.
    if (target === this.session.sessionId) return { cancelled: false };
    const log = await openedSibling(this.session.sessionManager, target, options.cwdOverride);
    assertCwdExists(log, this.cwd);
    return this.#replace("resume", log, {
      ...options,
      projectTrustContext: options.projectTrustContextFactory?.(log.getCwd()),
    });
  }

  /** A new session with the conversation up to an entry. `before` takes a prompt, and gives its text back to edit. */
  async fork(
    entryId: string,
    options: WithSession & { position?: "before" | "at" } = {},
  ): Promise<{ cancelled: boolean; selectedText?: string }> {
    const { position = "before" } = options;
    if ((await this.session.hooks.emit({ type: "session_before_fork", entryId, position }))?.cancel)
      return { cancelled: true };
    const { sessionManager: current, core } = this.session;
    const isClone = position === "at" && entryId === current.getLeafId();
    // After a move in the tree, the branch may name another model than the one in use.
    if (isClone) core.choice.record();
    const { log, selectedText } = await forkedSibling(current, (isClone && current.getLeafId()) || entryId, position);
    return { ...(await this.#replace("fork", log, options)), selectedText };
  }

  /** Goes on in a copy of a session file. */
  async importFromJsonl(inputPath: string, cwdOverride?: string): Outcome {
    if (await this.#refusesSwitch("resume", inputPath)) return { cancelled: true };
    return this.#replace("resume", await importedSibling(this.session.sessionManager, inputPath, cwdOverride), {});
  }

  /** A new session in another folder, with that folder's settings, sandbox and undo. */
  async moveTo(cwd: string, { keepConversation = false } = {}): Outcome {
    if (await this.#refusesSwitch("new")) return { cancelled: true };
    const log = await (keepConversation ? movedSibling : emptySibling)(this.session.sessionManager, cwd);
    (await import("../session/checkpoints/entry.ts")).recordMove(log, this.session.sessionManager);
    return this.#replace(keepConversation ? "fork" : "new", log, {});
  }

  async dispose(): Promise<void> {
    await this.session.close(undefined, this.#beforeInvalidate);
    await this.services.modelRuntime.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  async #refusesSwitch(reason: "new" | "resume", targetSessionFile?: string): Promise<boolean> {
    const verdict = await this.session.hooks.emit({ type: "session_before_switch", reason, targetSessionFile });
    return verdict?.cancel === true;
  }

  async #replace(
    reason: "new" | "resume" | "fork",
    sessionManager: SessionManager,
    options: WithSession &
      Pick<SessionTarget, "projectTrustContext"> & { setup?: (log: SessionManager) => Promise<void> },
  ): Outcome {
    const { agentDir, modelRuntime } = this.services;
    const previousSessionFile = this.session.sessionFile;
    const targetSessionFile = sessionManager.getSessionFile();
    // A session that another process holds is refused while the current one is still whole.
    if (targetSessionFile !== previousSessionFile) sessionManager.claim();
    await this.session.close({ type: "session_shutdown", reason, targetSessionFile }, this.#beforeInvalidate);

    const next = await this.#create({
      cwd: sessionManager.getCwd(),
      agentDir,
      sessionManager,
      sessionStartEvent: { type: "session_start", reason, previousSessionFile },
      projectTrustContext: options.projectTrustContext,
    }).catch(async (error) => {
      await sessionManager.close();
      throw error;
    });
    const { session, services, diagnostics, modelFallbackMessage } = next;
    session.core.tasks = this.session.tasks;
    Object.assign(this, { session, services, diagnostics, modelFallbackMessage });
    this.#forwardEvents();
    if (services.modelRuntime !== modelRuntime) await modelRuntime.dispose();

    await options.setup?.(sessionManager);
    session.refreshContext();
    await this.#rebind?.(session);
    await options.withSession?.(session.createReplacedSessionContext());
    return { cancelled: false };
  }

  #forwardEvents(): void {
    this.session.subscribe((event) => {
      for (const listener of this.#listeners) listener(event);
    });
  }
}
