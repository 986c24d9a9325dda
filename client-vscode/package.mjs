// Builds the extension, with the server's wheel inside: node package.mjs [promptls.vsix]
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = import.meta.dirname;
const root = path.dirname(here);
const packagePath = path.resolve(process.argv[2] ?? "promptls.vsix");
const stage = fs.mkdtempSync(path.join(os.tmpdir(), "promptls-vsix-"));

/** Bundles the client, and returns the files that went into it. */
async function bundle() {
  const { metafile } = await build({
    absWorkingDir: here,
    entryPoints: ["src/extension.ts"],
    outfile: path.join(stage, "extension.js"),
    bundle: true,
    minify: true,
    metafile: true,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  return Object.keys(metafile.inputs);
}

function writeNotices(inputs) {
  const packages = new Set(inputs.flatMap((input) => input.match(/.*node_modules\/[^/]+/) ?? []));
  const notices = [...packages].sort().map((folder) => {
    const license = fs.readdirSync(path.join(here, folder)).find((name) => /^license/i.test(name));
    return `${path.basename(folder)}\n\n${fs.readFileSync(path.join(here, folder, license))}`;
  });
  fs.writeFileSync(path.join(stage, "ThirdPartyNotices.txt"), notices.join("\n\n"));
}

function buildWheel() {
  const python = process.platform === "win32" ? "py" : "python3";
  const options = ["--quiet", "--no-deps", "--wheel-dir", path.join(stage, "wheel")];
  execFileSync(python, ["-m", "pip", "wheel", ...options, root], { stdio: "inherit" });
}

try {
  writeNotices(await bundle());
  buildWheel();
  for (const name of ["package.json", "README.md", "media", "../LICENSE"]) {
    fs.cpSync(path.join(here, name), path.join(stage, path.basename(name)), { recursive: true });
  }
  fs.writeFileSync(path.join(stage, ".vscodeignore"), "");
  await createVSIX({ cwd: stage, packagePath, dependencies: false, allowMissingRepository: true });
} finally {
  fs.rmSync(stage, { recursive: true });
}
