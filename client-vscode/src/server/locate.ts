/** Choosing the `promptls` program. */
import os from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { log } from "../messages";
import type { PrivateCopy } from "./private-copy";
import { findPrograms, inEnvironment, succeeds, workingFolder, workspaceFolders } from "./programs";

/**
 * The first that works of: the setting, the project's environment, the active environment, PATH
 * and the extension's own copy. A setting that does not work is an error, not a reason to go on.
 */
export async function locate(copy: PrivateCopy): Promise<string | undefined> {
  const setting = vscode.workspace.getConfiguration("promptls").get<string>("path");
  if (setting) {
    const program = await firstWorking(await findPrograms(expand(setting)));
    if (program) return program;
    // Without trust, the setting may only have been refused for pointing into the workspace.
    if (vscode.workspace.isTrusted) {
      throw new Error(`The setting promptls.path names ${setting}, which cannot be run.`);
    }
  }
  const places = [...environments().map((each) => inEnvironment(each, "promptls")), "promptls"];
  log.info(`Looking for ${places.join(", ")}`);
  const found = (await Promise.all(places.map(findPrograms))).flat();
  return firstWorking(copy.isInstalled ? [...found, copy.program] : found);
}

function expand(setting: string): string {
  const expanded = setting
    .replace(/^(~|\$\{userHome\})(?=[\\/])/, () => os.homedir())
    .replace("${workspaceFolder}", workingFolder);
  const isBareName = expanded === path.basename(expanded);
  return isBareName ? expanded : path.resolve(workingFolder(), expanded);
}

function environments(): string[] {
  const own = workspaceFolders().flatMap((folder) =>
    [".venv", "venv"].map((name) => path.join(folder, name)),
  );
  const active = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX];
  return [...own, ...active.filter((each) => each !== undefined)];
}

async function firstWorking(programs: string[]): Promise<string | undefined> {
  for (const program of programs) {
    if (await succeeds(program, ["--version"], workingFolder())) return program;
  }
  return undefined;
}
