/** The command that runs a prompt and shows its result. */
import path from "node:path";
import * as vscode from "vscode";
import { isPrompt } from "./documents";
import { messageOf, notify, withoutLinks } from "./messages";
import { ResultPanel } from "./result/panel";
import type { Server } from "./server/server";

/** The title bar names a file by its Uri, a lens or a link by an object, the palette not at all. */
export type Target = vscode.Uri | { uri: string };

export async function runPrompt(server: Server, media: vscode.Uri, target?: Target): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    notify("Information", "A prompt is a program, so it runs only in a trusted workspace.", {
      "Manage Trust": ["workbench.trust.manage"],
    });
    return;
  }
  const uri = fileOf(target);
  if (!uri || !isPrompt(await vscode.workspace.openTextDocument(uri))) {
    notify("Information", "Open a .genai.*, .prompty, .prompt or .prompt.yml file to run it.");
    return;
  }
  if (!(await server.isReady())) return;

  const panel = ResultPanel.for(uri, media);
  const run = panel.begin();
  const location = vscode.ProgressLocation.Notification;
  const title = withoutLinks(path.basename(uri.fsPath));
  await vscode.window.withProgress(
    { location, title, cancellable: true },
    async (progress, token) => {
      token.onCancellationRequested(() => run.cancel());
      const report = (message: string): void => progress.report({ message });
      const outcome = await server
        .execute("promptls.run", { uri: uri.toString() }, { token: run.token, report })
        .catch((error: unknown) => ({ status: "error" as const, message: messageOf(error) }));
      if (!run.token.isCancellationRequested) panel.finish(outcome);
    },
  );
}

function fileOf(target?: Target): vscode.Uri | undefined {
  if (target instanceof vscode.Uri) return target;
  if (target) return vscode.Uri.parse(target.uri);
  return ResultPanel.active?.prompt ?? vscode.window.activeTextEditor?.document.uri;
}
