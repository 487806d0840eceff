// Loaded into the measured process: saves its CPU time and peak memory as it exits.
const path = process.env.BENCH_USAGE;
process.on("exit", () => {
  const fs = require("node:fs");
  const { userCPUTime, systemCPUTime } = process.resourceUsage();
  // The peak that `resourceUsage` gives starts at the size of the process that forked this one.
  const [, peak] = /VmHWM:\s*(\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"));
  const usage = { cpu: (userCPUTime + systemCPUTime) / 1000, memory: peak / 1024 };
  fs.writeFileSync(path, JSON.stringify(usage));
});
