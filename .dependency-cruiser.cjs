// A folder under src/ imports only from the rows before its own.
const rows = [
  ["protocol", "disk", "tui"],
  ["ai", "log", "env", "config"],
  ["agent", "tools"],
  ["session"],
  ["extensions"],
  ["sdk"],
  ["bundled"],
  ["frontends"],
  ["hosted"],
  ["testing"],
  ["entry"],
  ["cli"],
];

module.exports = {
  forbidden: rows.flatMap((row, index) =>
    row.map((folder) => ({
      name: `layer-${folder}`,
      severity: "error",
      from: { path: `^src/${folder}/` },
      to: { path: "^src/", pathNot: `^src/(${[...rows.slice(0, index).flat(), folder].join("|")})/` },
    })),
  ),
  options: { parser: "swc", includeOnly: "^src/", exclude: "\\.test\\.ts$" },
};
