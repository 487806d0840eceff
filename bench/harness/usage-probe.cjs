// Loaded into the measured process: saves its CPU time and peak memory as it exits.
const path = process.env.BENCH_USAGE;
process.on("exit", () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const usage = { cpu: (userCPUTime + systemCPUTime) / 1000, memory: maxRSS / 1024 };
  require("node:fs").writeFileSync(path, JSON.stringify(usage));
});
