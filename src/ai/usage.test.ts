import { expect, test } from "vitest";
import { emptyUsage } from "../protocol/messages.ts";
import { calculateCost } from "./usage.ts";

const rates = (input) => ({ input, output: input * 5, cacheRead: input / 10, cacheWrite: input * 1.25 });
const cost = {
  ...rates(1),
  tiers: [
    { ...rates(2), inputTokensAbove: 200_000 },
    { ...rates(4), inputTokensAbove: 500_000 },
  ],
};

test.each([
  [{ input: 200_000, output: 1000 }, 0.205],
  [{ input: 100_000, cacheRead: 150_000, output: 1000 }, 0.24],
  [{ input: 1_000_000 }, 4],
  [{ cacheWrite: 100_000, cacheWrite1h: 20_000 }, 0.14],
])("%j costs $%d", (counts, total) => {
  expect(calculateCost({ cost }, { ...emptyUsage(), ...counts }).total).toBeCloseTo(total, 10);
});
