// Loaded into npm while install scripts are off. Before version 11, npm runs the `prepare` script of a git dependency
// even with --ignore-scripts. It first starts a second npm to get the dependency ready, and stops if that one fails.
if (process.env._PACOTE_NO_PREPARE_) {
  const { version } = require(`${require("node:fs").realpathSync(process.argv[1])}/../../package.json`);
  if (Number.parseInt(version, 10) < 11) {
    console.error(`npm ${version} would run the scripts of a git dependency. Use npm 11, or pass --allow-scripts.`);
    process.exit(1);
  }
}
