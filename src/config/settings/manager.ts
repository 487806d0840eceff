import { expandHome, getAgentDir, resolvePath } from "../../disk/paths.ts";
import type { ThinkingLevel } from "../../protocol/model.ts";
import { ProjectTrustStore } from "../trust/store.ts";
import { withAccessors } from "./accessors.ts";
import type { SettingsScope } from "./layer.ts";
import { fileBackend, memoryStorage, type SettingsStorage, storageBackend } from "./storage.ts";
import type { SettingName, Settings, SettingValue } from "./table.ts";
import { applyToolList, DEFAULT_TOOL_NAMES, inBuiltInCase } from "./tool-list.ts";

export interface SettingsManagerCreateOptions {
  /** Whether to read the project's settings. The default is the user's saved decision, and no without one. */
  projectTrusted?: boolean;
}

type ModelName = { provider: string; id: string };
type Full<Key extends keyof Settings> = Required<NonNullable<Settings[Key]>>;
type TerminalOverrides = { images?: "kitty" | "iterm2" | null; trueColor?: boolean; hyperlinks?: boolean };

const Base: ReturnType<typeof withAccessors> = withAccessors();

/** Settings under pi's method names. `get` and `set` reach every setting by its dotted name. */
export class SettingsManager extends Base {
  static create(cwd = ".", agentDir = getAgentDir(), options: SettingsManagerCreateOptions = {}): SettingsManager {
    const [project, home] = [resolvePath(cwd), resolvePath(agentDir)];
    const savedTrust = (): boolean | null => new ProjectTrustStore(home).get(project);
    return new SettingsManager(fileBackend(project, home), options.projectTrusted, savedTrust);
  }

  static fromStorage(storage: SettingsStorage, options: SettingsManagerCreateOptions = {}): SettingsManager {
    return new SettingsManager(storageBackend(storage), options.projectTrusted);
  }

  static inMemory(settings: Settings = {}, options?: SettingsManagerCreateOptions): SettingsManager {
    return SettingsManager.fromStorage(memoryStorage(settings), options);
  }

  override set<N extends SettingName>(
    name: N,
    value: SettingValue<N> | undefined,
    scope: SettingsScope = "global",
  ): void {
    super.set(name, value, scope);
    const choosesModel = scope === "global" && (name === "defaultModel" || name === "defaultProvider");
    if (choosesModel && this.get("rein.localModel")) super.set("rein.localModel", undefined);
  }

  getDefaultProvider(): string | undefined {
    return this.#localDefault() ? "local" : this.get("defaultProvider");
  }

  getDefaultModel(): string | undefined {
    return this.#localDefault() ?? this.get("defaultModel");
  }

  setDefaultModelAndProvider(provider: string, modelId: string): void {
    // pi cannot run the embedded models, so its own default stays as it is.
    if (provider === "local") this.set("rein.localModel", modelId);
    else {
      this.set("defaultProvider", provider);
      this.set("defaultModel", modelId);
    }
  }

  #localDefault(): string | undefined {
    const isOverridden = this.get("defaultModel") !== this.getIn("global", "defaultModel");
    return isOverridden ? undefined : this.get("rein.localModel");
  }

  getAllModelThinkingLevels(): Record<string, ThinkingLevel> {
    return this.get("modelThinkingLevels");
  }

  getModelThinkingLevel(provider: string, modelId: string): ThinkingLevel | undefined {
    return this.get("modelThinkingLevels")[`${provider}/${modelId}`];
  }

  setModelThinkingLevel(provider: string, modelId: string, level: ThinkingLevel): void {
    this.update("modelThinkingLevels", (levels) => ({ ...levels, [`${provider}/${modelId}`]: level }));
  }

  removeModelThinkingLevel(provider: string, modelId: string): void {
    this.update("modelThinkingLevels", (levels = {}) =>
      Object.fromEntries(Object.entries(levels).filter(([model]) => model !== `${provider}/${modelId}`)),
    );
  }

  getThinkingBudgets(): Settings["thinkingBudgets"] {
    return this.section("thinkingBudgets");
  }

  /** The tools that `defaultTools` selects, or `undefined` where nothing sets it. */
  getDefaultTools(): string[] | undefined {
    const last = this.get("defaultTools");
    if (!last) return undefined;
    // Applying a list twice changes nothing, so the last may be the project's or the user's again.
    const lists = [this.getIn("global", "defaultTools"), this.getIn("project", "defaultTools"), last];
    return lists.reduce<string[]>(
      (tools, list) => (list ? applyToolList(tools, list.map(inBuiltInCase)) : tools),
      [...DEFAULT_TOOL_NAMES],
    );
  }

  getCompactionSettings(model?: ModelName): { enabled: boolean; reserveTokens: number; keepRecentTokens: number } {
    const override = model && this.get("compaction.modelOverrides")?.[`${model.provider}/${model.id}`];
    return {
      enabled: this.get("compaction.enabled"),
      reserveTokens: override?.reserveTokens ?? this.get("compaction.reserveTokens"),
      keepRecentTokens: override?.keepRecentTokens ?? this.get("compaction.keepRecentTokens"),
    };
  }

  getCompactionReserveTokens(model?: ModelName): number {
    return this.getCompactionSettings(model).reserveTokens;
  }

  getCompactionKeepRecentTokens(model?: ModelName): number {
    return this.getCompactionSettings(model).keepRecentTokens;
  }

  getBranchSummarySettings(): Full<"branchSummary"> {
    return { reserveTokens: this.get("branchSummary.reserveTokens"), skipPrompt: this.get("branchSummary.skipPrompt") };
  }

  getRetrySettings(): Omit<Full<"retry">, "provider"> {
    return {
      enabled: this.get("retry.enabled"),
      maxRetries: this.get("retry.maxRetries"),
      baseDelayMs: this.get("retry.baseDelayMs"),
      maxAgentDelayMs: this.get("retry.maxAgentDelayMs"),
    };
  }

  getProviderRetrySettings(): { timeoutMs?: number; maxRetries?: number; maxRetryDelayMs: number } {
    return {
      timeoutMs: this.get("retry.provider.timeoutMs"),
      maxRetries: this.get("retry.provider.maxRetries"),
      maxRetryDelayMs: this.get("retry.provider.maxRetryDelayMs"),
    };
  }

  /** 0 means no limit. */
  getHttpIdleTimeoutMs(): number {
    const limit = this.get("httpIdleTimeoutMs");
    return limit === "disabled" ? 0 : limit;
  }

  getWebSocketConnectTimeoutMs(): number | undefined {
    const limit = this.get("websocketConnectTimeoutMs");
    return limit === "disabled" ? 0 : limit;
  }

  getSessionDir(): string | undefined {
    const dir = this.get("sessionDir");
    return dir && expandHome(dir);
  }

  getShellPath(): string | undefined {
    const path = this.get("shellPath");
    return path && expandHome(path);
  }

  getExternalEditorCommand(): string {
    const { VISUAL, EDITOR } = process.env;
    return this.get("externalEditor") || VISUAL || EDITOR || (process.platform === "win32" ? "notepad" : "nano");
  }

  getClearOnShrink(): boolean {
    return this.get("terminal.clearOnShrink") ?? process.env.PI_CLEAR_ON_SHRINK === "1";
  }

  getShowHardwareCursor(): boolean {
    return this.get("showHardwareCursor") ?? process.env.PI_HARDWARE_CURSOR === "1";
  }

  getTerminalCapabilityOverrides(): TerminalOverrides {
    const { images = "auto", trueColor = "auto", hyperlinks = "auto" } = this.getSettings().terminal ?? {};
    return {
      ...(images !== "auto" && { images: images || null }),
      ...(trueColor !== "auto" && { trueColor }),
      ...(hyperlinks !== "auto" && { hyperlinks }),
    };
  }

  getWarnings(): NonNullable<Settings["warnings"]> {
    return this.getSettings().warnings ?? {};
  }

  setWarnings(warnings: NonNullable<Settings["warnings"]>): void {
    this.set("warnings.anthropicExtraUsage", warnings.anthropicExtraUsage);
  }

  getNotices(): Full<"notices"> {
    return {
      cacheMisses: this.get("notices.cacheMisses"),
      cacheWarming: this.get("notices.cacheWarming"),
      compactionCosts: this.get("notices.compactionCosts"),
      reasoningDrops: this.get("notices.reasoningDrops"),
    };
  }

  setNotice(key: keyof Full<"notices">, shown: boolean): void {
    this.set(`notices.${key}`, shown);
  }

  getExtensionChangelogVersion(key: string): string | undefined {
    return this.get("extensionChangelogVersions")[key];
  }

  setExtensionChangelogVersion(key: string, version: string): void {
    this.update("extensionChangelogVersions", (versions) => ({ ...versions, [key]: version }));
  }

  getOrCreateDeviceId(): string {
    const id = this.get("deviceId") ?? process.getBuiltinModule("node:crypto").randomUUID();
    this.set("deviceId", id);
    return id;
  }
}
