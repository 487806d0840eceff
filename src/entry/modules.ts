// What an extension gets when it imports Rein, pi or typebox.
import { join } from "node:path";
import { packageDir } from "../disk/paths.ts";
import { provideHostModules } from "../extensions/modules/host.ts";
import { piEntryOf } from "../extensions/modules/pi-names.ts";

/** A facade's exports are getters, so an extension loads only the groups that it uses. */
const facade = (entry: string): Record<string, any> => require(join(packageDir(), "dist", `${entry}.cjs`));

const LIBRARIES: Record<string, () => Record<string, unknown>> = {
  typebox: () => facade("libraries").typebox,
  "typebox/value": () => facade("libraries").value,
  "typebox/compile": () => facade("libraries").compile,
  // The transform calls these for `using` and decorators.
  "@oxc-project/runtime/helpers/usingCtx": () => require("@oxc-project/runtime/helpers/usingCtx"),
  "@oxc-project/runtime/helpers/decorate": () => require("@oxc-project/runtime/helpers/decorate"),
  "@oxc-project/runtime/helpers/decorateParam": () => require("@oxc-project/runtime/helpers/decorateParam"),
};

provideHostModules((specifier) => {
  const own = /^rein-agent(?:\/(ai|agent|tui|testing|hosted))?$/.exec(specifier);
  const entry = own ? (own[1] ?? "index") : piEntryOf(specifier);
  if (entry) return () => facade(entry);
  const name = specifier.replace(/^@sinclair\//, "");
  return Object.hasOwn(LIBRARIES, name) ? LIBRARIES[name] : undefined;
});
