/** Each grammar is a chunk of its own, read when code in it first shows. After it come its other names and file endings. */
const GRAMMARS: Record<string, [load: () => unknown, ...aliases: string[]]> = {
  bash: [() => require("highlight.js/lib/languages/bash"), "sh", "zsh", "shell", "console", "bashrc", "zshrc"],
  c: [() => require("highlight.js/lib/languages/c"), "h"],
  clojure: [() => require("highlight.js/lib/languages/clojure"), "clj", "cljs", "edn"],
  cmake: [() => require("highlight.js/lib/languages/cmake")],
  cpp: [() => require("highlight.js/lib/languages/cpp"), "cc", "cxx", "hpp", "hh", "hxx", "c++"],
  csharp: [() => require("highlight.js/lib/languages/csharp"), "cs", "c#"],
  css: [() => require("highlight.js/lib/languages/css")],
  dart: [() => require("highlight.js/lib/languages/dart")],
  diff: [() => require("highlight.js/lib/languages/diff"), "patch"],
  dockerfile: [() => require("highlight.js/lib/languages/dockerfile"), "docker", "containerfile"],
  dos: [() => require("highlight.js/lib/languages/dos"), "bat", "cmd"],
  elixir: [() => require("highlight.js/lib/languages/elixir"), "ex", "exs"],
  erlang: [() => require("highlight.js/lib/languages/erlang"), "erl"],
  fsharp: [() => require("highlight.js/lib/languages/fsharp"), "fs"],
  go: [() => require("highlight.js/lib/languages/go"), "golang"],
  graphql: [() => require("highlight.js/lib/languages/graphql"), "gql"],
  groovy: [() => require("highlight.js/lib/languages/groovy"), "gradle"],
  haskell: [() => require("highlight.js/lib/languages/haskell"), "hs"],
  http: [() => require("highlight.js/lib/languages/http")],
  ini: [() => require("highlight.js/lib/languages/ini"), "toml", "cfg", "env", "properties"],
  java: [() => require("highlight.js/lib/languages/java")],
  javascript: [() => require("highlight.js/lib/languages/javascript"), "js", "jsx", "mjs", "cjs"],
  json: [() => require("highlight.js/lib/languages/json"), "jsonc", "jsonl", "json5"],
  julia: [() => require("highlight.js/lib/languages/julia"), "jl"],
  kotlin: [() => require("highlight.js/lib/languages/kotlin"), "kt", "kts"],
  latex: [() => require("highlight.js/lib/languages/latex"), "tex"],
  lua: [() => require("highlight.js/lib/languages/lua")],
  makefile: [() => require("highlight.js/lib/languages/makefile"), "make", "mk"],
  markdown: [() => require("highlight.js/lib/languages/markdown"), "md", "mdx"],
  nginx: [() => require("highlight.js/lib/languages/nginx")],
  nix: [() => require("highlight.js/lib/languages/nix")],
  objectivec: [() => require("highlight.js/lib/languages/objectivec"), "objc", "mm"],
  ocaml: [() => require("highlight.js/lib/languages/ocaml"), "ml"],
  perl: [() => require("highlight.js/lib/languages/perl"), "pl", "pm"],
  php: [() => require("highlight.js/lib/languages/php")],
  powershell: [() => require("highlight.js/lib/languages/powershell"), "ps1", "pwsh"],
  protobuf: [() => require("highlight.js/lib/languages/protobuf"), "proto"],
  python: [() => require("highlight.js/lib/languages/python"), "py", "pyi"],
  r: [() => require("highlight.js/lib/languages/r")],
  ruby: [() => require("highlight.js/lib/languages/ruby"), "rb", "gemfile", "rakefile"],
  rust: [() => require("highlight.js/lib/languages/rust"), "rs"],
  scala: [() => require("highlight.js/lib/languages/scala")],
  scss: [() => require("highlight.js/lib/languages/scss"), "sass", "less"],
  sql: [() => require("highlight.js/lib/languages/sql"), "postgresql", "mysql", "sqlite"],
  swift: [() => require("highlight.js/lib/languages/swift")],
  typescript: [() => require("highlight.js/lib/languages/typescript"), "ts", "tsx", "mts", "cts"],
  vim: [() => require("highlight.js/lib/languages/vim")],
  xml: [() => require("highlight.js/lib/languages/xml"), "html", "htm", "svg", "vue", "svelte", "xhtml", "plist"],
  yaml: [() => require("highlight.js/lib/languages/yaml"), "yml"],
};

export function findGrammar(word: string): { name: string; load: () => unknown } | undefined {
  const wanted = word.toLowerCase();
  for (const [name, entry] of Object.entries(GRAMMARS)) {
    if (name === wanted || entry.includes(wanted)) return { name, load: entry[0] };
  }
  return undefined;
}

export function getLanguageFromPath(path: string): string | undefined {
  return findGrammar(path.split(/[./\\]/).at(-1) ?? "")?.name;
}
