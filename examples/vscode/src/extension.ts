import { createAgentSession, SessionManager } from "rein-agent";
import * as vscode from "vscode";

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("Rein", "markdown");
  const command = vscode.commands.registerCommand("rein.ask", () =>
    ask(output).catch((error: Error) => vscode.window.showErrorMessage(error.message)),
  );
  context.subscriptions.push(output, command);
}

async function ask(output: vscode.OutputChannel): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const folder = editor && vscode.workspace.getWorkspaceFolder(editor.document.uri);
  if (!editor || !folder) throw new Error("Open a file of the workspace first.");
  const question = await vscode.window.showInputBox({ prompt: "What do you want to know?" });
  if (!question) return;

  const { document, selection } = editor;
  const place = `${document.uri.fsPath}, from line ${selection.start.line + 1}`;
  const prompt = `${question}\n\nSelected in ${place}:\n${document.getText(selection)}`;
  const { session } = await createAgentSession({
    cwd: folder.uri.fsPath,
    sessionManager: SessionManager.inMemory(),
    tools: ["read", "grep", "find", "ls"],
  });
  session.on((event) => {
    if (event.type === "text_delta") output.append(event.delta);
  });
  output.appendLine(`\n# ${question}\n`);
  output.show(true);

  const progress = { location: vscode.ProgressLocation.Notification, title: "Rein", cancellable: true };
  try {
    const { reason, error } = await vscode.window.withProgress(progress, (_, cancellation) => {
      cancellation.onCancellationRequested(() => session.abort());
      return session.prompt(prompt);
    });
    if (reason === "error") throw new Error(error);
  } finally {
    await session.close();
  }
}
