/** "Show Request": the schema as it will be sent, in a read-only document. */
import * as vscode from "vscode";
import { notify } from "./messages";
import type { Place } from "./protocol";
import type { Server } from "./server/server";

export class RequestView implements vscode.TextDocumentContentProvider {
  static readonly scheme = "promptls-request";
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.toString());
  }

  async show(place = atCursor()): Promise<void> {
    if (!(await this.server.isReady())) return;
    const request = place && (await this.server.execute("promptls.showRequest", place));
    if (!request) {
      notify("Information", "There is no schema here. Put the cursor in one.");
      return;
    }
    const uri = vscode.Uri.from({
      scheme: RequestView.scheme,
      path: `${request.title.replace(/[\\/]/g, " ")}.json`,
      query: place.uri,
    });
    this.texts.set(uri.toString(), request.text);
    this.changed.fire(uri);
    const viewColumn = vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true });
  }
}

function atCursor(): Place | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file") return undefined;
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}
