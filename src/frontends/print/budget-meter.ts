import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import type { Budget } from "../../session/run/budget.ts";

/** Shares one budget among several prompts. The first call starts the meter; each call gives what is left. */
export function budgetMeter(runtime: AgentSessionRuntime, budget: Budget): () => Budget | "spent" {
  let startedAt: number | undefined;
  let turns = 0;
  let cost = 0;
  runtime.subscribe((event) => {
    if (event.type === "turn_end") turns++;
    const { core, isStreaming } = runtime.session;
    // A run's total holds what subagents, extensions and its own compactions have used.
    if (event.type === "agent_settled") cost += core.lastResult?.usage.cost.total ?? 0;
    if (event.type === "compaction_end" && !isStreaming) cost += event.result?.usage?.cost.total ?? 0;
  });
  const less = (limit: number | undefined, used: number): number | undefined =>
    limit === undefined ? undefined : limit - used;
  return () => {
    const now = Date.now();
    startedAt ??= now;
    const left = {
      maxTurns: less(budget.maxTurns, turns),
      maxCost: less(budget.maxCost, cost),
      maxTimeMs: less(budget.maxTimeMs, now - startedAt),
    };
    return Object.values(left).some((amount) => amount !== undefined && amount <= 0) ? "spent" : left;
  };
}
