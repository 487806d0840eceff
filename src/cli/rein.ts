import { main } from "./main.ts";

main(process.argv.slice(2)).then(async (exitCode) => {
  // An extension may leave a timer or a socket open, so the process is ended, once its output has left.
  const { stdout } = process;
  if (stdout.writableLength) await new Promise((resolve) => stdout.write("", resolve));
  process.exit(exitCode);
});
