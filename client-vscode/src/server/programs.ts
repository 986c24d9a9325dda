/** Finding and starting programs, none of them from an untrusted workspace. */
import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";
import which from "which";
import { log, messageOf } from "../messages";

export function workspaceFolders(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
}

/** Version managers and installers obey the files of their working folder. This one has none. */
export const NEUTRAL_FOLDER = __dirname;

export function workingFolder(): string {
  return (vscode.workspace.isTrusted ? workspaceFolders()[0] : undefined) ?? NEUTRAL_FOLDER;
}

/** Where a Python environment keeps the program `name`. */
export function inEnvironment(environment: string, name: string): string {
  return process.platform === "win32"
    ? path.join(environment, "Scripts", `${name}.exe`)
    : path.join(environment, "bin", name);
}

/** The programs that a name or a path stands for, as absolute paths in the order of PATH. */
export async function findPrograms(name: string): Promise<string[]> {
  const found = (await which(name, { all: true, nothrow: true })) ?? [];
  return found.map((program) => path.resolve(program)).filter(mayRun);
}

function mayRun(program: string): boolean {
  if (vscode.workspace.isTrusted || !isInWorkspace(program)) return true;
  log.info(`Skipped ${program}: the workspace is not trusted.`);
  return false;
}

function isInWorkspace(file: string): boolean {
  const spellings = (name: string): string[] => [name, realpathSync(name)];
  return workspaceFolders()
    .filter(existsSync)
    .flatMap(spellings)
    .flatMap((folder) => spellings(file).map((each) => path.relative(folder, each)))
    .some((relative) => relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative));
}

/** Runs a program to its end, and logs what it says. */
export async function execute(
  program: string,
  args: string[],
  options: { cwd: string; signal?: AbortSignal; timeout?: number },
): Promise<void> {
  log.info([program, ...args].join(" "));
  const running = promisify(execFile)(program, args, options);
  for (const stream of [running.child.stdout, running.child.stderr]) {
    stream?.on("data", (text: string) => log.info(text.trimEnd()));
  }
  await running;
}

/** Whether a program ends well. A file on PATH may be a shim for a program that is not there. */
export async function succeeds(program: string, args: string[], cwd: string): Promise<boolean> {
  try {
    await execute(program, args, { cwd, timeout: 30_000 });
    return true;
  } catch (error) {
    log.warn(messageOf(error));
    return false;
  }
}
