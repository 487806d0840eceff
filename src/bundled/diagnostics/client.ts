// As much of the Language Server Protocol as it takes to ask what is wrong with a text.
import { extname } from "node:path";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";
import type { Environment } from "rein-agent";
import { createMessageConnection, type MessageConnection } from "vscode-jsonrpc/node.js";
import { languageOf } from "./servers.ts";

export interface Problem {
  line: number;
  code?: string | number;
  message: string;
}

export interface LanguageServer {
  /** The errors and warnings that the file would have with this text. One check at a time. */
  check(path: string, text: string): Promise<Problem[]>;
  /** Resolves when the program has ended, with its exit code and the last line of its complaints. */
  ended: Promise<{ code: number; complaint: string }>;
  /** Most servers leave it to their client to notice changes on the disk. */
  watchesFiles(): Promise<boolean>;
  stop(): void;
}

type Diagnostic = Omit<Problem, "line"> & { severity?: number; range: { start: { line: number } } };
type Document = { uri: string; version: number; path: string };
type Asker = (connection: MessageConnection, document: Document) => Promise<Problem[]>;

const WARNING = 2;
const TSSERVER_REQUEST = "typescript.tsserverRequest";
/** A server that only publishes may do so in several rounds, and never says which is the last. */
const QUIET_MS = 300;

export async function startServer(command: string, environment: Environment, cwd: string): Promise<LanguageServer> {
  const script = `PATH="$PWD/node_modules/.bin:$PWD/.venv/bin:$PATH"; ${command}`;
  const { stdin, stdout, stderr, exited, kill } = await environment.spawn(["sh", "-c", script], { cwd });
  let complaints = "";
  stderr.on("data", (chunk) => {
    complaints = (complaints + chunk).slice(-1000);
  });
  // The library does not catch a failed write, and one to a server that has ended fails.
  const requests = new PassThrough();
  requests.pipe(stdin);
  const connection = createMessageConnection(stdout, requests);
  connection.onRequest((method, params) =>
    method === "workspace/configuration" ? (params as { items: unknown[] }).items.map(() => null) : null,
  );
  connection.listen();
  const asker = initialize(connection, cwd);
  asker.catch(kill);

  let open: Document | undefined;
  let version = 0;
  return {
    stop: kill,
    watchesFiles: async () => (await asker) === askTsserver,
    ended: exited.then((code) => {
      connection.dispose();
      return { code, complaint: complaints.trim().split("\n").at(-1) ?? "" };
    }),
    async check(path, text) {
      const ask = await asker;
      const last = open;
      open = { uri: pathToFileURL(path).href, version: ++version, path };
      const textDocument = { uri: open.uri, version };
      const notify = (event: string, params: object): Promise<void> =>
        connection.sendNotification(`textDocument/${event}`, params);
      if (last?.path === path) await notify("didChange", { textDocument, contentChanges: [{ text }] });
      else await notify("didOpen", { textDocument: { ...textDocument, languageId: languageOf(extname(path)), text } });
      // With one file open the server keeps its project loaded, and takes all the others from the disk.
      if (last && last.path !== path) await notify("didClose", { textDocument: { uri: last.uri } });
      return ask(connection, open);
    },
  };
}

async function initialize(connection: MessageConnection, cwd: string): Promise<Asker> {
  const rootUri = pathToFileURL(cwd).href;
  const { capabilities } = await connection.sendRequest<{
    capabilities: { diagnosticProvider?: unknown; executeCommandProvider?: { commands: string[] } };
  }>("initialize", {
    processId: null,
    rootUri,
    workspaceFolders: [{ uri: rootUri, name: "workspace" }],
    capabilities: { textDocument: { diagnostic: {}, publishDiagnostics: { versionSupport: true } } },
    // typescript-language-server would otherwise download types for the project's packages.
    initializationOptions: { disableAutomaticTypingAcquisition: true },
  });
  await connection.sendNotification("initialized", {});
  if (capabilities.diagnosticProvider) return pull;
  return capabilities.executeCommandProvider?.commands.includes(TSSERVER_REQUEST) ? askTsserver : awaitPublished;
}

const problemsOf = (diagnostics: Diagnostic[]): Problem[] =>
  diagnostics
    .filter(({ severity = 1 }) => severity <= WARNING)
    .map(({ range, code, message }) => ({ line: range.start.line + 1, code, message }));

const pull: Asker = async (connection, { uri }) => {
  const report = await connection.sendRequest<{ items: Diagnostic[] }>("textDocument/diagnostic", {
    textDocument: { uri },
  });
  return problemsOf(report.items);
};

/** typescript-language-server publishes nothing for a file that stays clean, so the compiler behind it is asked. */
const askTsserver: Asker = async (connection, { uri }) => {
  type Reply = { body?: { start: { line: number }; code: number; text: string }[] };
  const replies = await Promise.all(
    ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"].map((request) =>
      connection.sendRequest<Reply>("workspace/executeCommand", {
        command: TSSERVER_REQUEST,
        arguments: [request, { file: uri }],
      }),
    ),
  );
  return replies.flatMap(({ body = [] }) =>
    body.map(({ start, code, text }) => ({ line: start.line, code, message: text })),
  );
};

const awaitPublished: Asker = (connection, { uri, version }) =>
  new Promise((resolve) => {
    let quiet: NodeJS.Timeout | undefined;
    connection.onNotification("textDocument/publishDiagnostics", (published) => {
      if (decodeURIComponent(published.uri) !== decodeURIComponent(uri) || (published.version ?? version) !== version)
        return;
      clearTimeout(quiet);
      quiet = setTimeout(() => resolve(problemsOf(published.diagnostics)), QUIET_MS);
    });
  });
