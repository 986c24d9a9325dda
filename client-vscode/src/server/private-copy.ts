/** The wheel that the extension carries, and the environment that it is installed in. */
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type * as vscode from "vscode";
import { execute, findPrograms, inEnvironment, NEUTRAL_FOLDER, succeeds } from "./programs";

const PYTHONS = ["python3", "python", "py", "python3.14", "python3.13", "python3.12", "python3.11"];
const IS_RECENT_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 11))";

/** Written last, so that an interrupted installation does not count. */
interface Receipt {
  digest: string;
  withLocalModel: boolean;
}

export class PrivateCopy {
  private readonly environment: string;
  private readonly receiptFile: string;
  private readonly wheelFolder: string;
  readonly program: string;

  constructor(context: vscode.ExtensionContext) {
    this.environment = path.join(context.globalStorageUri.fsPath, "server");
    this.receiptFile = path.join(this.environment, "receipt.json");
    this.wheelFolder = context.asAbsolutePath("wheel");
    this.program = inEnvironment(this.environment, "promptls");
  }

  get isInstalled(): boolean {
    return fs.existsSync(this.receiptFile);
  }

  get receipt(): Receipt {
    return JSON.parse(fs.readFileSync(this.receiptFile, "utf8")) as Receipt;
  }

  /** Whether it was installed from another wheel than the one carried now. */
  get isOutdated(): boolean {
    return this.receipt.digest !== this.digest;
  }

  private get wheel(): string {
    return path.join(this.wheelFolder, ...fs.readdirSync(this.wheelFolder));
  }

  private get digest(): string {
    return createHash("sha256").update(fs.readFileSync(this.wheel)).digest("hex");
  }

  /** If this fails, the copy that was there before is kept. */
  async install(withLocalModel: boolean, signal: AbortSignal): Promise<void> {
    const previous = `${this.environment}.previous`;
    const wasInstalled = this.isInstalled;
    await remove(previous);
    await (wasInstalled
      ? fs.promises.rename(this.environment, previous)
      : remove(this.environment));
    try {
      await this.createEnvironment(this.wheel + (withLocalModel ? "[local]" : ""), signal);
      const receipt: Receipt = { digest: this.digest, withLocalModel };
      await fs.promises.writeFile(this.receiptFile, JSON.stringify(receipt));
    } catch (error) {
      await remove(this.environment);
      if (wasInstalled) await fs.promises.rename(previous, this.environment);
      throw error;
    }
    await remove(previous);
  }

  /** With uv, which is quicker and can fetch a Python, or else with pip. */
  private async createEnvironment(requirement: string, signal: AbortSignal): Promise<void> {
    const options = { cwd: NEUTRAL_FOLDER, signal };
    const python = inEnvironment(this.environment, "python");
    const [uv] = await findPrograms("uv");
    if (uv) {
      await execute(uv, ["venv", "--no-project", "--python", ">=3.11", this.environment], options);
      await execute(uv, ["pip", "install", "--compile", "--python", python, requirement], options);
    } else {
      await execute(await findPython(), ["-I", "-m", "venv", this.environment], options);
      await execute(python, ["-I", "-m", "pip", "install", requirement], options);
    }
  }
}

function remove(folder: string): Promise<void> {
  return fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

async function findPython(): Promise<string> {
  for (const python of (await Promise.all(PYTHONS.map(findPrograms))).flat()) {
    if (await succeeds(python, ["-I", "-c", IS_RECENT_ENOUGH], NEUTRAL_FOLDER)) return python;
  }
  throw new Error("It needs Python 3.11 or later, or uv, on PATH.");
}
