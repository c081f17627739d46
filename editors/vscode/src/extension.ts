// Starts `houserules lsp` for .rules files. The server does everything else.

import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

// Restarts wait for each other, so that two servers never run at once.
let restarting: Promise<void> = Promise.resolve();

export function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("houserules");
  const restart = (): Promise<void> => (restarting = restarting.then(stop).then(() => start(output)));
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("houserules.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("houserules.path")) void restart();
    }),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return restarting.then(stop);
}

/** The setting `houserules.path`. A relative path starts at the workspace's first folder. */
function program(): string {
  const setting = vscode.workspace.getConfiguration("houserules").get<string>("path") || "houserules";
  if (setting.startsWith("~/")) return path.join(os.homedir(), setting.slice(2));
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  return folder && setting !== path.basename(setting) ? path.resolve(folder, setting) : setting;
}

async function start(outputChannel: vscode.OutputChannel): Promise<void> {
  const command = program();
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "houserules" }));
  // Windows looks for a program in the working folder first, which must not be the workspace.
  const server = { command, args: ["lsp"], options: { cwd: os.homedir() } };
  client = new LanguageClient("houserules", server, { documentSelector, outputChannel });
  try {
    await client.start();
  } catch {
    void offerSettings(command);
  }
}

async function stop(): Promise<void> {
  const running = client;
  client = undefined;
  // A server that does not answer is killed by the client, and that is all that stopping needs.
  if (running?.isRunning()) await running.stop().catch(() => undefined);
}

async function offerSettings(command: string): Promise<void> {
  const message = `Cannot run "${command} lsp". Install houserules, or say where it is.`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "houserules.path");
  }
}
