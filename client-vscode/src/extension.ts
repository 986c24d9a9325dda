/** Wires the extension together. The server starts when a file that it checks is opened. */
import * as vscode from "vscode";
import { isChecked } from "./documents";
import { type Edition, installServer } from "./install";
import { Keys } from "./keys";
import { log } from "./messages";
import { chooseModel } from "./model";
import type { Place } from "./protocol";
import { RequestView } from "./request";
import { ResultPanel } from "./result/panel";
import { runPrompt, type Target } from "./run";
import { PrivateCopy } from "./server/private-copy";
import { Server } from "./server/server";
import { showStatus } from "./status";

const READ_AT_START = ["promptls.path", "promptls.allow", "promptls.trustedHosts"];

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const keys = new Keys(context.secrets);
  const copy = new PrivateCopy(context);
  const server = (running = new Server(copy, keys));
  const requests = new RequestView(server);
  const media = vscode.Uri.joinPath(context.extensionUri, "media");

  const commands = {
    "promptls.runPrompt": (target?: Target) => runPrompt(server, media, target),
    "promptls.openRequest": (place?: Place) => requests.show(place),
    "promptls.chooseModel": () => chooseModel(context.globalState),
    "promptls.setKey": () => keys.set(),
    "promptls.removeKey": () => keys.remove(),
    "promptls.installServer": (edition?: Edition) => installServer(server, copy, edition),
    "promptls.restartServer": () => server.restart(),
    "promptls.showOutput": () => log.show(),
    ...ResultPanel.commands,
  };

  function startFor(document: vscode.TextDocument): void {
    if (server.state === "idle" && isChecked(document)) void server.restart();
  }

  function restartIfStarted(): void {
    if (server.state !== "idle") void server.restart();
  }

  context.subscriptions.push(
    log,
    showStatus(server),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.workspace.registerTextDocumentContentProvider(RequestView.scheme, requests),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(restartIfStarted),
    context.secrets.onDidChange(restartIfStarted),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (READ_AT_START.some((name) => change.affectsConfiguration(name))) restartIfStarted();
    }),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
