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

const layers = rows.flatMap((row, index) =>
  row.map((folder) => ({
    name: `layer-${folder}`,
    severity: "error",
    from: { path: `^src/${folder}/` },
    to: { path: "^src/", pathNot: `^src/(${[...rows.slice(0, index).flat(), folder].join("|")})/` },
  })),
);

// A bundled extension reaches Rein as any other does, by importing "rein-agent". Only the table of features is exempt.
const publicApiOnly = {
  name: "bundled-uses-public-api",
  severity: "error",
  from: { path: "^src/bundled/", pathNot: "^src/bundled/(mcp-)?features\\.ts$" },
  to: { path: "^src/", pathNot: "^src/bundled/" },
};

module.exports = {
  forbidden: [...layers, publicApiOnly],
  options: { parser: "swc", includeOnly: "^src/", exclude: "\\.test\\.ts$" },
};
