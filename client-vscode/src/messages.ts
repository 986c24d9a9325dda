/** Telling the user things. */
import * as vscode from "vscode";

export const log = vscode.window.createOutputChannel("promptls", { log: true });

/** A button's title, and the command that it runs with its arguments. */
export type Buttons = Record<string, [command: string, ...rest: unknown[]]>;

export const SHOW_OUTPUT: Buttons = { "Show Output": ["promptls.showOutput"] };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Notifications turn `[text](command:…)` into a live link. A zero-width space prevents it. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Shows a notification and returns at once, as the user may never answer it. */
export function notify(level: "Information" | "Error", text: string, buttons: Buttons = {}): void {
  const show = vscode.window[`show${level}Message`];
  void show(withoutLinks(text), ...Object.keys(buttons)).then(async (title) => {
    const command = title && buttons[title];
    if (command) await vscode.commands.executeCommand(...command);
  });
}
