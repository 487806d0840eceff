export interface ServerConfig {
  /** The endings of the files that it checks. */
  files: string[];
  /** A shell command that starts it on standard input and output. */
  command: string;
}

/** TypeScript has a server of its own from version 7 on. */
const TYPESCRIPT =
  "case $(tsc --version) in *' '[7-9].*) tsc --lsp --stdio ;; *) typescript-language-server --stdio ;; esac";

export const SERVERS: Record<string, ServerConfig> = {
  typescript: { files: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"], command: TYPESCRIPT },
  ruff: { files: [".py", ".pyi"], command: "ruff server" },
  pyright: { files: [".py", ".pyi"], command: "pyright-langserver --stdio" },
  gopls: { files: [".go"], command: "gopls" },
};

const LANGUAGES: Record<string, string[]> = {
  typescript: [".ts", ".mts", ".cts"],
  typescriptreact: [".tsx"],
  javascript: [".js", ".mjs", ".cjs"],
  javascriptreact: [".jsx"],
  python: [".py", ".pyi"],
  ruby: [".rb"],
  rust: [".rs"],
  shellscript: [".sh"],
};

/** The protocol's name for a language. For most, such as `go`, `java` and `cpp`, it is the file's ending. */
export function languageOf(ending: string): string {
  return Object.keys(LANGUAGES).find((name) => LANGUAGES[name]?.includes(ending)) ?? ending.slice(1);
}
