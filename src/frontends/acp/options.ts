import { RequestError, type SessionConfigOption } from "@agentclientprotocol/sdk";
import { referenceOf } from "../../ai/models/match.ts";
import type { Model } from "../../protocol/model.ts";
import type { AgentSession } from "../../sdk/agent-session.ts";

/** The editor's pickers for the model and the thinking level. */
export async function configOptions(session: AgentSession): Promise<SessionConfigOption[]> {
  const models = [...(await choosableModels(session))].map(([value, { name, provider }]) => ({
    value,
    name: `${name} (${provider})`,
  }));
  const levels = session.getAvailableThinkingLevels().map((level) => ({ value: level, name: level }));
  const currentModel = session.model ? referenceOf(session.model) : "";
  const options: SessionConfigOption[] = [
    { type: "select", id: "model", category: "model", name: "Model", currentValue: currentModel, options: models },
  ];
  if (levels.length < 2) return options;
  const thinking = { id: "thinking", category: "thought_level", name: "Thinking", currentValue: session.thinkingLevel };
  return [...options, { type: "select", ...thinking, options: levels }];
}

export async function setConfigOption(session: AgentSession, id: string, value: unknown): Promise<void> {
  const model = id === "model" && (await choosableModels(session)).get(String(value));
  const level = id === "thinking" && session.getAvailableThinkingLevels().find((level) => level === value);
  if (model) await session.setModel(model);
  else if (level) session.setThinkingLevel(level);
  else throw RequestError.invalidParams(undefined, `there is no option "${id}" with the value "${value}"`);
}

/** The current model is among them even where the catalogue or the scope lacks it. */
async function choosableModels({ model, scopedModels, modelRuntime }: AgentSession): Promise<Map<string, Model>> {
  const listed = scopedModels.length ? scopedModels.map((scoped) => scoped.model) : await modelRuntime.getAvailable();
  return new Map([...listed, ...(model ? [model] : [])].map((each) => [referenceOf(each), each]));
}
