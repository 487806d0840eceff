// The shared command table, as far as a user of a server may have it.
import type { CommandRow } from "../../frontends/commands/row.ts";
import { COMMANDS, type CommandResponse, checkCommand, respond } from "../../frontends/commands/table.ts";
import { Refusal } from "../../frontends/http/refusal.ts";
import { keepPlace } from "../../frontends/keep-place.ts";
import { isRecord } from "../../protocol/json.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { checkBudget } from "../../session/run/budget.ts";
import { outputGoal } from "../../session/run/output.ts";
import { readUntil } from "../../session/until/options.ts";
import { deepJson } from "../../util/deep-json.ts";
import { messageOf } from "../../util/text.ts";
import { checkoutCommands, setCheckout } from "../checkouts/commands.ts";
import { setClientTools } from "../questions/client.ts";
import { UserModels } from "./user-models.ts";

export type UserCommand = { type: string } & Record<string, any>;

export const USER_COMMANDS: Record<string, CommandRow> = {
  ...Object.fromEntries(Object.entries<CommandRow>(COMMANDS).filter(([, row]) => !row.touchesMachine)),
  ...checkoutCommands,
  set_tools: setClientTools,
  navigate_tree: {
    ...COMMANDS.navigate_tree,
    async run(values, context) {
      const result = await COMMANDS.navigate_tree.run(values, context);
      await keepPlace(context.session.sessionManager);
      return result;
    },
  },
  set_model: {
    ...COMMANDS.set_model,
    run(values, context) {
      const { modelRuntime: models } = context.session;
      const refusal =
        models instanceof UserModels && models.refusalOf({ provider: values.provider, id: values.modelId });
      if (refusal) throw new Error(refusal);
      return COMMANDS.set_model.run(values, context);
    },
  },
};

const ALL_COMMANDS = { ...USER_COMMANDS, set_checkout: setCheckout };

export const MAX_WAITING_MESSAGES = 100;

export const onlyReads = ({ type }: UserCommand): boolean => type.startsWith("get_");
export const asksModel = ({ type, summarize }: UserCommand): boolean =>
  type === "prompt" || type === "compact" || (type === "navigate_tree" && summarize);
export const isMessage = ({ type }: UserCommand): boolean => type === "steer" || type === "follow_up";

/** The texts of queued commands, as `queue_update` has them. */
export function queueOf(messages: UserCommand[]): { steering: string[]; followUp: string[] } {
  const texts = (kind: string): string[] => messages.flatMap(({ type, message }) => (type === kind ? message : []));
  return { steering: texts("steer"), followUp: texts("follow_up") };
}

export const tooManyRuns = (limit: number): Refusal =>
  new Refusal(429, `You have reached the limit of ${limit} runs at once. Wait for one to end, or abort it.`);
export const tooManyMessages = (): Refusal =>
  new Refusal(
    429,
    `${MAX_WAITING_MESSAGES} messages are waiting already. Let the model catch up, or send clear_queue.`,
  );
export const alreadyRunning = (): Refusal =>
  new Refusal(
    409,
    'The session is busy. Wait, abort, or send the prompt with streamingBehavior "steer" or "followUp".',
  );

export function checkUserCommand(type: string, fields: object): UserCommand {
  if (!Object.hasOwn({ ...COMMANDS, ...USER_COMMANDS }, type))
    throw new Refusal(404, `There is no command "${type}". See /openapi.json.`);
  if (!USER_COMMANDS[type]) throw new Refusal(403, `${type} acts on the server's machine, so it is not offered here.`);
  try {
    const command = checkCommand({ ...fields, type }, USER_COMMANDS).values as UserCommand;
    if (command.output) outputGoal(command.output);
    if (command.until !== undefined) readUntil(command.until);
    if (command.budget) checkBudget(command.budget);
    if (hasPattern([command.output, command.tools]))
      throw new Error("A schema cannot use pattern or patternProperties here.");
    return command;
  } catch (error) {
    throw new Refusal(400, messageOf(error));
  }
}

/** A slow regular expression would stop every user's runs in the process. */
function hasPattern(schema: unknown): boolean {
  if (isRecord(schema) && (typeof schema.pattern === "string" || schema.patternProperties)) return true;
  return typeof schema === "object" && schema !== null && Object.values(schema).some(hasPattern);
}

/** Where a model is served and with which headers is the operator's business. */
function withoutAddresses(_key: string, value: unknown): unknown {
  if (!isRecord(value) || !("baseUrl" in value && "provider" in value && "contextWindow" in value)) return value;
  return { ...value, baseUrl: undefined, headers: undefined };
}

/** These have no event of their own, and the session's other followers would go on showing what is gone. */
const CHANGES_UNHEARD = /^(navigate_tree|undo|redo|set_model|cycle_model|set_checkout)$/;

/** Sends one response, as JSON that is fit for the user. Resolves when the work has settled. */
export function respondToUser(
  runtime: AgentSessionRuntime,
  command: UserCommand,
  send: (response: CommandResponse) => void,
): Promise<void> {
  function copy(response: CommandResponse): void {
    if (response.success && !command.dryRun && CHANGES_UNHEARD.test(command.type))
      runtime.session.announce({ type: "session_changed" } as never);
    send(JSON.parse(deepJson(response, withoutAddresses)));
  }
  return respond(runtime, command, copy, ALL_COMMANDS);
}

/** The response alone, which for a prompt comes before the work has settled. */
export function responseTo(runtime: AgentSessionRuntime, command: UserCommand): Promise<CommandResponse> {
  return new Promise((resolve) => void respondToUser(runtime, command, resolve));
}

export const succeeded = ({ type, id }: UserCommand, data?: unknown): CommandResponse => ({
  id,
  type: "response",
  command: type,
  success: true,
  data,
});
