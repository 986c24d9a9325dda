// Deno's entry point. It only gathers what a script says and forwards it: Python does the rest.
// Nothing here is trusted, since the script shares this realm.

import { call, describeError, settled, start } from "./bridge.js"
import { env, script, setUpEnvironment } from "./environment.js"
import { formats, parsers } from "./formats.js"
import { host, path } from "./host.js"
import { hookImports, importScript } from "./modules.js"
import { createPrompt } from "./prompt.js"
import { unsupportedGlobals } from "./unsupported.js"
import { workspace } from "./workspace.js"

function fail(error) {
  call("fail", { stack: "", ...describeError(error) })
}

function cancel(reason = "no reason was given") {
  call("fail", { message: `The script cancelled the run: ${reason}` })
}

addEventListener("error", (event) => fail(event.error))
addEventListener("unhandledrejection", (event) => fail(event.reason))

/**
 * $ => A default export such as `() => $`…`` returns the template's methods, which are not a
 * result.
 */
function asData(value) {
  const members = Object.values(value ?? {})
  const isBuilder = members.length > 0 && members.every((each) => typeof each === "function")
  return isBuilder ? undefined : value
}

async function main() {
  const setup = call("begin")
  const prompt = createPrompt()
  const context = {
    ...unsupportedGlobals,
    ...prompt.context,
    ...formats,
    cancel,
    fetchText: host.fetchText,
    host,
    parsers,
    path,
    script,
    workspace,
  }
  Object.assign(globalThis, context)
  setUpEnvironment(setup, prompt.context)
  hookImports(setup)

  const exported = await importScript(setup)
  const value = typeof exported === "function" ? await exported({ ...context, env }) : undefined
  await settled()
  await start("finish", { parts: await prompt.parts(), returned: asData(value) })
}

main().catch(fail)
