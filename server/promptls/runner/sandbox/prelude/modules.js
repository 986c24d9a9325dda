// Imports. Deno's own npm support is off, because it reads node_modules without asking.

import { isBuiltin, registerHooks } from "node:module"
import { call } from "./bridge.js"

const PATH_OR_URL = /^(\.{0,2}\/|\.{1,2}$|(?!npm:)[a-z][a-z\d+.-]*:)/i
const PRELUDE = import.meta.resolve("./")
const SCRIPT_URL = /\.genai\.m?[jt]s(\.m[jt]s)?($|[?#])/i
const STAGED_ENDING = /(?<=\.[jt]s)\.m[jt]s$/

/** The script, like any unsaved module, keeps its address though its text is a staged copy. */
export function hookImports({ url, stagedUrl, hasUnsavedFiles }) {
  const copies = new Map([[url, stagedUrl]])

  function preferStaged(resolved) {
    const mayNeedCopy =
      resolved.url.startsWith("file:") && (hasUnsavedFiles || maySkipLoadHook(resolved.url))
    const staged = mayNeedCopy && call("stageModule", { url: resolved.url })
    if (!staged) return resolved
    copies.set(staged.url, staged.copy)
    return { url: staged.url, shortCircuit: true }
  }

  registerHooks({
    resolve(specifier, context, next) {
      if (specifier === url) return { url, shortCircuit: true }
      if (PATH_OR_URL.test(specifier) || context.conditions.includes("require")) {
        return preferStaged(next(specifier, context))
      }
      const found = isBuiltin(specifier)
        ? `node:${specifier}`
        : call("resolve", { specifier, importer: context.parentURL })
      return preferStaged({ url: found, shortCircuit: true })
    },
    load(address, context, next) {
      const loaded = next(copies.get(address) ?? address, context)
      // Once there is a hook, Deno's `require` takes JSON for JavaScript unless it is told.
      const isJson = address.endsWith(".json") && context.conditions.includes("require")
      if (isJson) return { ...loaded, format: "json" }
      const isOwn = address === url || address.startsWith(PRELUDE)
      return isOwn ? loaded : withoutOptions(loaded, address)
    },
  })
}

/** Deno skips the `load` hook for an ES module whose ending, `.js` or `.ts`, CommonJS also uses. */
function maySkipLoadHook(address) {
  const isOwn = !address.startsWith(PRELUDE) && !address.includes("/node_modules/")
  return /\.[jt]s($|[?#])/.test(address) && (isOwn || SCRIPT_URL.test(address))
}

/** Disables an imported module's `script()` calls, whose options must not apply to the importer. */
function withoutOptions(loaded, address) {
  const { source } = loaded
  const isCode = source && !address.endsWith(".json")
  if (!isCode || (address.includes("/node_modules/") && !SCRIPT_URL.test(address))) return loaded
  const text = typeof source === "string" ? source : new TextDecoder().decode(source)
  if (!/\bscript\b/.test(text)) return loaded
  const name = new URL(address).pathname.split("/").at(-1).replace(STAGED_ENDING, "")
  return { ...loaded, source: call("withoutOptions", { name, text }) }
}

/** Runs the script, and gives its default export. */
export async function importScript({ url, stagedUrl }) {
  try {
    // Deno reads whatever a literal import leads to without asking, so this one is computed.
    return (await import(url)).default
  } catch (error) {
    if (!(error instanceof SyntaxError && error.message.includes("Illegal return"))) throw error
    // In GenAIScript, a `.genai.js` file is the body of a function.
    const body = Deno.readTextFileSync(new URL(stagedUrl))
    return (0, eval)(`(async function () { ${body}\n})\n//# sourceURL=${url}`)
  }
}
