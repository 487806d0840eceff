import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The name, version and licence text of every package that has a module in the bundle. A shared text stands once. */
export function licenceNotices(moduleIds) {
  const packageFolder = /^[^\0].*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
  const folders = new Set(moduleIds.flatMap((id) => packageFolder.exec(id)?.[0] ?? []));
  const packagesByText = new Map();
  for (const folder of [...folders].sort()) {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)(\.\w+)?$/i.test(file));
    const text = files.map((file) => readFileSync(join(folder, file), "utf8")).join("\n\n");
    packagesByText.set(text, `${packagesByText.get(text) ?? ""}${name} ${version} (${license})\n`);
  }
  return [...packagesByText].map(([text, packages]) => `${packages}\n${text}`).join(`\n${"-".repeat(80)}\n`);
}
