import { Visitor } from "rolldown/utils";

const WIDTH = 100;

/** Breaks minified code between statements, because Node prints the whole line on which an uncaught error was made. */
export function shortLines() {
  return {
    name: "short-lines",
    generateBundle(_options, bundle) {
      for (const chunk of Object.values(bundle).filter(({ type }) => type === "chunk")) {
        const starts = [];
        const note = ({ body }) => starts.push(...body.map(({ start }) => start));
        new Visitor({ Program: note, BlockStatement: note, ClassBody: note }).visit(this.parse(chunk.code));
        const cuts = [0];
        for (const start of starts.sort((a, b) => a - b)) if (start - cuts.at(-1) > WIDTH) cuts.push(start);
        chunk.code = cuts.map((cut, index) => chunk.code.slice(cut, cuts[index + 1])).join("\n");
      }
    },
  };
}
