import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The name, version and licence text of every package that has a module in the bundle. */
export function licenceNotices(moduleIds) {
  const packageFolder = /^[^\0].*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
  const folders = new Set(moduleIds.flatMap((id) => packageFolder.exec(id)?.[0] ?? []));
  const notices = [...folders].map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)(\.\w+)?$/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), "utf8"))].join(
      "\n\n",
    );
  });
  return notices.sort().join(`\n${"-".repeat(80)}\n`);
}
