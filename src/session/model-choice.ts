import { NO_MODEL } from "../agent/state.ts";
import { takeCredentialWarning } from "../ai/auth/credential-warning.ts";
import { noModelMessage } from "../ai/models/initial.ts";
import { modelsAreEqual } from "../ai/models/match.ts";
import type { ScopedModel } from "../ai/models/resolve.ts";
import {
  clampThinkingLevel,
  DEFAULT_THINKING_LEVEL,
  getSupportedThinkingLevels,
  isThinkingLevel,
} from "../ai/models/thinking.ts";
import { isVirtualModel } from "../ai/models/virtual.ts";
import type { SessionReader } from "../log/session-reader.ts";
import { type Model, THINKING_LEVELS, type ThinkingLevel } from "../protocol/model.ts";
import type { Needs } from "./host.ts";

type ChoiceHost = Needs<"log" | "settings" | "models" | "agent" | "hooks" | "emit">;

/** `persist` also makes the choice the default for new sessions. */
export type ModelMutationOptions = { persist?: boolean };
export type ModelCycleResult = { model: Model; thinkingLevel: ThinkingLevel; isScoped: boolean };

/** Which model a session talks to, and how hard it thinks. Both are recorded, so that a resume restores them. */
export class ModelChoice {
  /** The models to cycle through; when empty, all that are available. */
  scoped: readonly ScopedModel[] = [];
  /** Where a virtual model sent the latest request. */
  routed?: ScopedModel;
  readonly #session: ChoiceHost;
  /** The level last asked for, and what the model made of it. The next model may have the first. */
  #asked?: { wanted: ThinkingLevel; level: ThinkingLevel };

  constructor(session: ChoiceHost) {
    this.#session = session;
  }

  get model(): Model | undefined {
    const { model } = this.#session.agent.state;
    return model === NO_MODEL ? undefined : model;
  }

  /** The model whose limits apply. */
  get answering(): Model | undefined {
    const { model } = this;
    return (model && isVirtualModel(model) && this.routed?.model) || model;
  }

  get level(): ThinkingLevel {
    return this.#session.agent.state.thinkingLevel;
  }

  get levels(): ThinkingLevel[] {
    return this.model ? getSupportedThinkingLevels(this.model) : [...THINKING_LEVELS];
  }

  /** As far as is known without asking. */
  get hasCredential(): boolean {
    return this.model !== undefined && this.#session.models.hasConfiguredAuth(this.model.provider);
  }

  warnOfCredential(): void {
    const { models, settings, log } = this.#session;
    const warning = takeCredentialWarning(models, this.model, settings.get("warnings.anthropicExtraUsage"));
    if (warning) log.warn(warning);
  }

  /** Throws where a request to the model could only fail. */
  async assertUsable(model: Model | undefined): Promise<void> {
    const { models } = this.#session;
    if (!model) throw new Error(noModelMessage(models));
    const { provider } = model;
    if (models.hasConfiguredAuth(provider) || (await models.checkAuth(provider))) return;
    throw new Error(`No API key for ${provider}. Set it in the environment, or run \`rein auth login ${provider}\`.`);
  }

  async setModel(next: ScopedModel, source: "set" | "cycle", { persist }: ModelMutationOptions = {}): Promise<void> {
    const { agent, log, settings, hooks } = this.#session;
    const { model } = next;
    checkModel(model);
    await this.assertUsable(model);
    const previousModel = this.model;
    const wanted = this.#asked?.level === this.level ? this.#asked.wanted : this.level;
    const carried = previousModel?.reasoning
      ? wanted
      : (settings.get("defaultThinkingLevel") ?? DEFAULT_THINKING_LEVEL);
    agent.state.model = model;
    log.appendModelChange(model.provider, model.id);
    if (persist) settings.setDefaultModelAndProvider(model.provider, model.id);
    this.setLevel(next.thinkingLevel ?? settings.getModelThinkingLevel(model.provider, model.id) ?? carried);
    if (!modelsAreEqual(previousModel, model)) await hooks.emit({ type: "model_select", model, previousModel, source });
  }

  async cycleModel(step: 1 | -1, options?: ModelMutationOptions): Promise<ModelCycleResult | undefined> {
    const available = await this.#session.models.getAvailable();
    const isScoped = this.scoped.length > 0;
    const choices = isScoped
      ? this.scoped.filter((choice) => available.some((model) => modelsAreEqual(model, choice.model)))
      : available.map((model) => ({ model }));
    const current = choices.findIndex(({ model }) => modelsAreEqual(this.model, model));
    const next = choices.at((current < 0 ? 0 : current + step) % choices.length);
    if (!next || choices.length < 2) return undefined;
    await this.setModel(next, "cycle", options);
    return { model: next.model, thinkingLevel: this.level, isScoped };
  }

  setLevel(wanted: ThinkingLevel, { persist }: ModelMutationOptions = {}): void {
    checkLevel(wanted);
    const { agent, log, settings, hooks } = this.#session;
    if (persist) settings.setDefaultThinkingLevel(wanted);
    const previousLevel = this.level;
    const level = this.model ? clampThinkingLevel(this.model, wanted) : wanted;
    this.#asked = { wanted, level };
    if (level === previousLevel) return;
    agent.state.thinkingLevel = level;
    log.appendThinkingLevelChange(level);
    this.#session.emit({ type: "thinking_level_changed", level });
    void hooks.emit({ type: "thinking_level_select", level, previousLevel });
  }

  cycleLevel(options?: ModelMutationOptions): ThinkingLevel | undefined {
    if (!this.model?.reasoning) return undefined;
    const { levels } = this;
    this.setLevel(levels[(levels.indexOf(this.level) + 1) % levels.length] ?? "off", options);
    return this.level;
  }

  /** Records the choice where the current branch implies another, as a new session or one moved in its tree does. */
  record(): void {
    const { model } = this;
    if (!model) return;
    const { log } = this.#session;
    const isNew = log.getLeafId() === null;
    // Replies name the model that a virtual one routed to, so only a `model_change` can speak for it.
    const named = isVirtualModel(model) ? log.getEntriesOfType("model_change").at(-1) : log.liveConversation().model;
    if (named?.provider !== model.provider || named.modelId !== model.id)
      log.appendModelChange(model.provider, model.id);
    if (isNew || recordedLevel(log, model) !== this.level) log.appendThinkingLevelChange(this.level);
  }
}

/** The level that the log gives for its branch, as far as the model has it. */
export function recordedLevel(log: SessionReader, model: Model): ThinkingLevel | undefined {
  if (!model.reasoning) return "off";
  const { thinkingLevel } = log.buildSessionContext();
  return isThinkingLevel(thinkingLevel) ? clampThinkingLevel(model, thinkingLevel) : undefined;
}

export function checkModel(model: Model): void {
  if (typeof model?.id === "string" && typeof model.provider === "string") return;
  throw new Error(`${JSON.stringify(model)} is no model. Get one from getModel(provider, id).`);
}

export function checkLevel(level: string): void {
  if (!isThinkingLevel(level)) throw new Error(`"${level}" is no thinking level. Use ${THINKING_LEVELS.join(", ")}.`);
}
