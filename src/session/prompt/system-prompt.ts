import type { SystemMessage } from "../../protocol/messages.ts";
import { systemPatch } from "../../protocol/system.ts";
import type { Session } from "../session.ts";
import type { NormalizedBuildSystemPromptOptions as Options } from "./options.ts";
import { buildSections } from "./sections.ts";

/** What the resource loader contributes to the prompt. */
export type PromptResources = Pick<Options, "customPrompt" | "appendSystemPrompt" | "contextFiles" | "skills">;

/** Works out the prompt that a session should have, and the patch that brings the model up to date with it. */
export class SystemPrompt {
  /** The options as `before_agent_start` handlers left them. They last for one run. */
  override?: Options;
  /** The tools have been set since the last patch. */
  isStale = false;
  readonly #session: Session;
  readonly #resources: () => PromptResources;

  constructor(session: Session, resources: () => PromptResources) {
    this.#session = session;
    this.#resources = resources;
  }

  /** A copy that the caller may change. */
  baseOptions(): Options {
    const { toolCwd: cwd, tools, choice } = this.#session;
    const { contextFiles, skills, ...texts } = this.#resources();
    const { model } = choice;
    return {
      cwd,
      ...texts,
      ...tools.promptOptions(),
      contextFiles: contextFiles.map((file) => ({ ...file })),
      skills: skills.map((skill) => ({ ...skill })),
      promptGuidelines: [],
      sections: {},
      model: model && { id: model.id, name: model.name, provider: model.provider },
    };
  }

  /** With changes that the model has not been sent yet. */
  get text(): string {
    const options = this.override ?? this.baseOptions();
    return options.forceSystemPrompt ?? Object.values(buildSections(options)).join("\n\n");
  }

  /** Carries a change of tools into the options of the current run. */
  followTools(): void {
    this.isStale = true;
    if (!this.override) return;
    const { toolSnippets, toolGuidelines, ...selection } = this.#session.tools.promptOptions();
    Object.assign(this.override, selection, {
      toolSnippets: { ...toolSnippets, ...this.override.toolSnippets },
      toolGuidelines: { ...toolGuidelines, ...this.override.toolGuidelines },
    });
  }

  /** One message with the sections and tools that differ from what the conversation holds, or none. */
  patch(): SystemMessage[] {
    this.isStale = false;
    const { messages, tools } = this.#session.agent.state;
    const patch = systemPatch(messages, { sections: buildSections(this.override ?? this.baseOptions()), tools });
    return patch ? [patch] : [];
  }
}
