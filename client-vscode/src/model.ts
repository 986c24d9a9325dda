/** The command that chooses the model for runs. */
import * as vscode from "vscode";
import { PROVIDERS } from "./providers";

const RECENT = "recentModels";
const RECENT_KEPT = 5;

interface Choice extends vscode.QuickPickItem {
  model?: string;
  prefix?: string;
}

export async function chooseModel(memory: vscode.Memento): Promise<void> {
  const settings = vscode.workspace.getConfiguration("promptls");
  const recent = memory.get<string[]>(RECENT, []);
  const model = await ask(settings.get("model", ""), recent);
  if (model === undefined) return;

  // A personal choice stays out of the project's files, unless they would hide it.
  const isGlobal = settings.inspect("model")?.workspaceValue === undefined;
  await settings.update("model", model || undefined, isGlobal);
  if (model.includes(":")) {
    await memory.update(RECENT, [...new Set([model, ...recent])].slice(0, RECENT_KEPT));
  }
}

async function ask(current: string, recent: string[]): Promise<string | undefined> {
  const choices: Choice[] = [
    { label: "The prompt's own model", model: "" },
    ...recent.map((model) => ({ label: model, model })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...PROVIDERS.map(({ label, prefix }) => ({ label: `${label}…`, prefix })),
    { label: "Embedded model", description: "small, local, needs no key", model: "local" },
  ];
  const choice = await vscode.window.showQuickPick(choices, {
    title: "Choose Model",
    placeHolder: `Runs now use ${current || "the prompt's own model"}`,
  });
  if (!choice?.prefix) return choice?.model;
  const typed = await vscode.window.showInputBox({
    title: "Choose Model",
    prompt: "Add the name of the model, or of the deployment on Azure.",
    value: choice.prefix,
    valueSelection: [choice.prefix.length, choice.prefix.length],
    validateInput: (text) =>
      /^\w+:\S+$/.test(text.trim()) || text === choice.prefix ? null : "Write provider:model.",
  });
  return typed === choice.prefix ? undefined : typed?.trim();
}
