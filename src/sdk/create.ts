import { existsSync } from "node:fs";
import type { AuthStorage } from "../ai/auth/storage.ts";
import { findInitialModel, noModelMessage } from "../ai/models/initial.ts";
import type { ModelRegistry } from "../ai/models/registry.ts";
import type { ScopedModel } from "../ai/models/resolve.ts";
import { ModelRuntime } from "../ai/models/runtime.ts";
import { clampThinkingLevel, DEFAULT_THINKING_LEVEL } from "../ai/models/thinking.ts";
import { chosenSessionDir } from "../config/session-dir.ts";
import { SettingsManager } from "../config/settings/manager.ts";
import { getAgentDir, resolvePath } from "../disk/paths.ts";
import { worktreeAt } from "../disk/worktrees.ts";
import { applyProviders } from "../extensions/runner/providers.ts";
import { claimExtensions } from "../extensions/runtime.ts";
import type { LoadExtensionsResult } from "../extensions/types/loaded.ts";
import { getDefaultSessionDir } from "../log/jsonl/paths.ts";
import { SessionManager } from "../log/session-manager.ts";
import type { Store } from "../log/store.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { SessionStartEvent } from "../session/hooks/session-events.ts";
import { checkLevel, checkModel, recordedLevel } from "../session/model-choice.ts";
import { namesAskedFor } from "../session/tools/selection.ts";
import { AgentSession } from "./agent-session.ts";
import { createEnvironments, type EnvironmentOptions } from "./environment.ts";
import { checkOptionNames, SESSION_OPTIONS } from "./options.ts";
import { assertOwnExtensionsLoaded, checkOwnEvents } from "./own-extensions.ts";
import { DefaultResourceLoader } from "./resources/loader.ts";
import { noResources } from "./resources/none.ts";
import type { ResourceLoader } from "./resources/types.ts";
import type { AgentSessionServices } from "./services.ts";
import type { ToolOptions } from "./tool-options.ts";

interface SessionChoices extends ToolOptions, EnvironmentOptions {
  /** By default the resumed session's, else the settings', else the first that has a key. */
  model?: Model;
  thinkingLevel?: ThinkingLevel;
  /** The models that `cycleModel` goes through. */
  scopedModels?: ScopedModel[];
  sessionStartEvent?: SessionStartEvent;
}

export interface CreateAgentSessionOptions extends SessionChoices {
  cwd?: string;
  /** The folder of settings, credentials and sessions. By default, `~/.pi/agent`. */
  agentDir?: string;
  /** Act on the project's `.pi/` folder, extensions included. By default, only where the user has saved that trust. */
  projectTrusted?: boolean;
  /** Read no settings, credentials, instructions or extensions, and save nothing, beyond what other options supply. */
  isolated?: boolean;
  modelRuntime?: ModelRuntime;
  /** In place of `modelRuntime`. */
  modelRegistry?: ModelRegistry;
  /** In place of `modelRuntime`. */
  authStorage?: AuthStorage;
  settingsManager?: SettingsManager;
  resourceLoader?: ResourceLoader;
  sessionManager?: SessionManager;
  /** In place of `sessionManager`: keep the session here. */
  store?: Store;
  /** The session to continue, in `store` or else among this folder's files. It is started if it does not exist. */
  sessionId?: string;
}

export interface CreateAgentSessionFromServicesOptions extends SessionChoices {
  services: AgentSessionServices;
  sessionManager: SessionManager;
}

export interface CreateAgentSessionResult {
  session: AgentSession;
  extensionsResult: LoadExtensionsResult;
  /** Why the model is not the one expected, or how to get one. */
  modelFallbackMessage?: string;
}

/** Makes a session, with a default for every part that is not given. */
export async function createAgentSession(
  options: CreateAgentSessionOptions = {},
): Promise<CreateAgentSessionResult & AsyncDisposable> {
  checkOptionNames("createAgentSession()", options, SESSION_OPTIONS);
  const { isolated, projectTrusted, store, sessionId: id } = options;
  if (options.sessionManager && (store || id)) throw new Error("Give either sessionManager, or store and sessionId.");
  let opened = store && (await SessionManager.fromStore(store, { id, cwd: options.cwd }));
  try {
    const cwd = resolvePath(options.cwd ?? (options.sessionManager ?? opened)?.getCwd() ?? ".");
    const agentDir = resolvePath(options.agentDir ?? getAgentDir());
    const settingsManager =
      options.settingsManager ??
      (isolated
        ? SettingsManager.inMemory({}, { projectTrusted: false })
        : SettingsManager.create(cwd, agentDir, { projectTrusted }));
    const modelRuntime =
      options.modelRuntime ??
      options.modelRegistry?.runtime ??
      (await ModelRuntime.create({
        credentials: options.authStorage,
        ...(isolated ? { isolated } : { agentDir, cwd }),
      }));

    let resourceLoader = options.resourceLoader ?? (isolated ? noResources() : undefined);
    if (!resourceLoader) {
      // A trusted project is no consent to a SYSTEM.md in its root, so this is not passed on as `approve`.
      if (projectTrusted !== undefined) settingsManager.setProjectTrusted(projectTrusted);
      resourceLoader = new DefaultResourceLoader({ cwd, agentDir, settingsManager });
    }
    if (resourceLoader instanceof DefaultResourceLoader && !resourceLoader.loaded) await resourceLoader.reload();
    assertOwnExtensionsLoaded(resourceLoader.getExtensions());
    const usualDir = agentDir === getAgentDir() ? undefined : getDefaultSessionDir(cwd, agentDir);
    const open = (): SessionManager =>
      (opened ??= isolated
        ? SessionManager.inMemory(cwd, { id })
        : inFile(cwd, chosenSessionDir(settingsManager, cwd) ?? usualDir, id));
    const sessionManager = options.sessionManager ?? open();

    const services = { cwd, agentDir, settingsManager, modelRuntime, resourceLoader, diagnostics: [] };
    const created = await createAgentSessionFromServices({ ...options, services, sessionManager });
    const { core, sandbox } = created.session;
    if (options.cwd && !existsSync(cwd) && !["docker", "ssh", "custom"].includes(sandbox.backend))
      core.warning ??= `The session started in ${cwd}, which did not exist. Check the option cwd.`;
    if (!options.modelRuntime && !options.modelRegistry) core.onClose.add(() => void modelRuntime.dispose());
    return { ...created, [Symbol.asyncDispose]: () => created.session.close() };
  } catch (error) {
    await opened?.close();
    throw error;
  }
}

function inFile(cwd: string, folder: string | undefined, id: string | undefined): SessionManager {
  return id ? SessionManager.withId(cwd, id, folder, { alsoInProcess: true }) : SessionManager.create(cwd, folder);
}

export async function createAgentSessionFromServices(
  options: CreateAgentSessionFromServicesOptions,
): Promise<CreateAgentSessionResult> {
  const { services, sessionManager: log } = options;
  const { cwd, settingsManager: settings, modelRuntime: models, resourceLoader } = services;
  const extensions = await claimExtensions(resourceLoader.getExtensions());
  const warning = checkOwnEvents(extensions);
  applyProviders(extensions, models);
  const { model, thinkingLevel, fallbackMessage } = await startingModel(options);

  const environments = await createEnvironments(services, options);
  const session = new AgentSession({
    ...options,
    cwd,
    log,
    settings,
    models,
    resourceLoader,
    extensions,
    ...environments,
    model,
    thinkingLevel,
  });
  log.claim();
  const worktree = worktreeAt(cwd);
  if (worktree) session.core.onClose.add((await import("../git/worktrees/records.ts")).holdWorktree(worktree));
  session.core.warning = warning;
  session.core.tools.expected = namesAskedFor(options);
  session.setScopedModels(options.scopedModels ?? []);
  if (log.getLeafId() === null) session.core.choice.record();
  return {
    session,
    extensionsResult: extensions,
    modelFallbackMessage: model ? fallbackMessage : `${fallbackMessage ?? ""}\n${noModelMessage(models)}`.trim(),
  };
}

async function startingModel(
  options: CreateAgentSessionFromServicesOptions,
): Promise<{ model?: Model; thinkingLevel: ThinkingLevel; fallbackMessage?: string }> {
  const { services, sessionManager: log, scopedModels } = options;
  const { settingsManager: settings, modelRuntime } = services;
  if (options.thinkingLevel !== undefined) checkLevel(options.thinkingLevel);
  const recorded = log.conversation();
  const isContinuing = recorded.messages.length > 0;
  const wantedOf = (model: Model): ThinkingLevel | undefined =>
    options.thinkingLevel ?? (isContinuing ? recordedLevel(log, model) : undefined);
  if (options.model) {
    const { model } = options;
    checkModel(model);
    const level =
      wantedOf(model) ??
      settings.getModelThinkingLevel(model.provider, model.id) ??
      settings.get("defaultThinkingLevel");
    return { model, thinkingLevel: clampThinkingLevel(model, level ?? DEFAULT_THINKING_LEVEL) };
  }

  const hasExtensions = services.resourceLoader.getExtensions().extensions.length > 0;
  // Replies name the model that a virtual one routed to, so a virtual choice is found only in `model_change`.
  const selected = isContinuing && hasExtensions ? log.getEntriesOfType("model_change").at(-1) : undefined;
  const isVirtual = selected && modelRuntime.directory.virtual(selected.provider, selected.modelId);
  const found = await findInitialModel({
    modelRuntime,
    scopedModels,
    isContinuing,
    sessionModel: isContinuing ? (isVirtual ? selected : recorded.model) : undefined,
    defaultProvider: settings.getDefaultProvider(),
    defaultModelId: settings.getDefaultModel(),
    defaultThinkingLevel: settings.get("defaultThinkingLevel"),
    modelThinkingLevels: settings.getAllModelThinkingLevels(),
  });
  const wanted = found.model && wantedOf(found.model);
  return found.model && wanted ? { ...found, thinkingLevel: clampThinkingLevel(found.model, wanted) } : found;
}
