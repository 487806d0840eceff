// node-llama-cpp is installed on first use, with only this machine's binary, so that Rein's own install stays small.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheDir } from "../../disk/paths.ts";
import { runProgram } from "../../disk/programs.ts";
import { isOffline } from "../offline.ts";
import type { Progress } from "./model.ts";

const VERSION = "3.21.1";

export interface Binary {
  gpu: "metal" | "cuda" | "vulkan" | false;
  packages: string[];
}

/** Metal on Apple silicon and the processor elsewhere, unless `wanted` (REIN_LOCAL_GPU) says otherwise. */
export function binaryFor(platform: string, arch: string, wanted = ""): Binary {
  const system = { darwin: "mac", win32: "win", linux: "linux" }[platform];
  const base = `${system}-${arch === "arm" ? "armv7l" : arch}`;
  if (!/^((mac|win|linux)-(x64|arm64)|linux-(armv7l|riscv64))$/.test(base)) {
    throw new Error(`Local models do not run on ${platform} ${arch}. Use a server such as Ollama instead.`);
  }
  const gpu = wanted.trim().toLowerCase();
  if (base === "mac-arm64" && (gpu === "" || gpu === "metal")) return { gpu: "metal", packages: [`${base}-metal`] };
  if (gpu === "") return { gpu: false, packages: [base] };
  if (gpu === "cuda" && /^(linux|win)-x64$/.test(base)) return { gpu, packages: [`${base}-cuda`, `${base}-cuda-ext`] };
  if (gpu === "vulkan" && /^(linux|win)-x64$/.test(base)) return { gpu, packages: [`${base}-vulkan`] };
  throw new Error(`REIN_LOCAL_GPU is "${wanted}". It can be cuda or vulkan, on Linux and Windows with x64.`);
}

/** Returns the path of the module to import. */
export async function installRuntime(
  { packages }: Binary,
  onProgress: (progress: Progress) => void,
  signal?: AbortSignal,
): Promise<string> {
  const folder = join(cacheDir(), "runtimes", `node-llama-cpp-${VERSION}-${packages[0]}`);
  const entry = join(folder, "index.mjs");
  if (existsSync(entry)) return entry;
  if (isOffline(process.env)) throw new Error("The runtime for local models is not installed, and PI_OFFLINE is set.");

  onProgress({ message: `Installing node-llama-cpp ${VERSION} (${packages[0]}) into ${folder}` });
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  // An install that is broken off, or that races another, never shows under the final name.
  const staging = mkdtempSync(`${folder}.`);
  try {
    const names = ["node-llama-cpp", ...packages.map((name) => `@node-llama-cpp/${name}`)];
    const dependencies = Object.fromEntries(names.map((name) => [name, VERSION]));
    writeFileSync(join(staging, "package.json"), JSON.stringify({ private: true, dependencies }));
    writeFileSync(join(staging, "index.mjs"), 'export * from "node-llama-cpp";\n');
    const args = ["install", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund", "--prefix=."];
    await runProgram(["npm", ...args], { cwd: staging, signal });
    if (!existsSync(entry)) renameSync(staging, folder);
    return entry;
  } catch (error: any) {
    const cause = error.code === "ENOENT" ? "npm is not on the PATH" : (error.stderr || error.message).slice(0, 500);
    throw new Error(`The runtime for local models could not be installed: ${cause.trim()}`);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
