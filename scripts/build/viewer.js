import { rolldown } from "rolldown";
import { licenceNotices } from "./licences.js";

/** The script of exported pages, fit to stand in a `<script>` element, with the licences of its libraries. */
export async function viewerSource(root) {
  const bundle = await rolldown({ cwd: root, platform: "browser", input: "src/session/export/browser/viewer.ts" });
  const [{ code, moduleIds }] = (await bundle.generate({ format: "iife", minify: true, comments: false })).output;
  const notices = licenceNotices(moduleIds).replaceAll("*/", "* /");
  // The page names the script's hash, and a browser takes that after it has unified the line ends.
  return `/*\n${notices}*/\n${code}`.replace(/\r\n?/g, "\n").replace(/<(?=\/?script)/gi, "\\x3c");
}
