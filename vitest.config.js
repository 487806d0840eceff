import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

// The limits are for what hangs. A busy machine must never reach them.
const shared = {
  setupFiles: ["test/support/isolate.ts"],
  testTimeout: 120_000,
  hookTimeout: 120_000,
  retry: process.env.CI ? 1 : 0,
  expect: { poll: { timeout: 30_000, interval: 20 } },
};

/** Whole stories with real toolchains, packages, a browser or several servers, and the files that take the most CPU. */
const scenarios = [
  "test/{day,web}/*.test.ts",
  "test/hosted/{team,failures,work,jobs,server,runs,questions}.test.ts",
  "test/network/{clients,proxy,reach}.test.ts",
  "test/mcp/{reference,servers,oauth,codemode}.test.ts",
  "test/sandbox/{large-home,paths,grants}.test.ts",
  "test/undo/{faults,git}.test.ts",
  "test/{tasks/contract,ship/binary,until/until,background/jobs}.test.ts",
  "test/worktrees/{command,keeping,sessions}.test.ts",
  "test/{bundled/browser,sessions/export}.test.ts",
  "test/{cli/install,config/packages}.test.ts",
];

/** Files that take far longer than their size suggests. One that started late would leave the other workers idle. */
const SLOW = /test\/(tasks\/contract|worktrees\/command|hosted\/failures)\.test/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

/** A test that passes only at its second try has a race, or has found one. */
const nameUnsteady = {
  onTestRunEnd(files) {
    for (const test of files.flatMap((file) => [...file.children.allTests()]))
      if (test.diagnostic()?.flaky)
        console.warn(`UNSTEADY ${test.module.moduleId} > ${test.fullName}\n${test.result().errors?.[0]?.stack}`);
  },
};

export default defineConfig({
  test: {
    maxWorkers: "100%",
    reporters: ["default", nameUnsteady],
    sequence: { sequencer: SlowFirst },
    projects: [
      {
        test: {
          ...shared,
          name: "main",
          include: ["{src,test}/**/*.test.ts"],
          // Tests often wait for a process. Vitest takes any percentage above 100 for 100.
          maxWorkers: Math.ceil(availableParallelism() * 1.5),
          sequence: { groupOrder: 1 },
          exclude: ["test/{pi,examples,package}/**", ...scenarios],
          // Node parses these certificates at every start, and only a test that reaches a real registry needs them.
          env: { NODE_EXTRA_CA_CERTS: "", REIN_TEST_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? "" },
        },
      },
      { test: { ...shared, name: "scenarios", include: scenarios } },
      { test: { ...shared, name: "pi", include: ["test/pi/**/*.test.ts"] } },
      {
        test: {
          ...shared,
          name: "package",
          include: ["test/package/*.test.ts"],
          globalSetup: "test/package/install.ts",
        },
      },
      { test: { ...shared, name: "examples", include: ["test/examples/*.test.ts"] } },
    ],
  },
});
