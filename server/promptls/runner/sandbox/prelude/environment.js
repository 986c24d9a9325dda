// `env`, `script()`, and what a script sees of the process's variables.

import process from "node:process"
import { call } from "./bridge.js"
import { output } from "./output.js"
import { replyRefiner } from "./refinements.js"
import { schemaJson } from "./schemas.js"
import { toFile } from "./workspace.js"

const vars = {}
const varsRead = new Set()

/** Names of vars ignore case and punctuation. */
const keyOf = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")

function lookUp(values, name) {
  if (typeof name !== "string" || name in values) return values[name]
  return Object.entries(values).find(([key]) => keyOf(key) === keyOf(name))?.[1]
}

// `script()` changes these in place, since scripts take them out of `env` before they call it.
export const env = {
  files: [],
  meta: {},
  vars: new Proxy(vars, {
    get(_, name) {
      varsRead.add(name)
      return lookUp(vars, name)
    },
  }),
  output,
  dbg: (...values) => console.debug(...values),
}

export function script(options = {}) {
  const update = call("script", { options: schemaJson(options), refiner: replyRefiner(options) })
  for (const name of varsRead) {
    if (JSON.stringify(lookUp(vars, name)) !== JSON.stringify(lookUp(update.vars, name))) {
      throw new Error(`Call \`script()\` before reading \`env.vars.${name}\`, which it sets`)
    }
  }
  apply(update)
}

export function setUpEnvironment({ dir, runDir, variables, ...update }, generator) {
  const granted = guarded(variables)
  Object.assign(env, { dir, runDir, generator, secrets: granted })
  apply(update)
  process.env = granted
  Object.assign(Deno.env, {
    get: (name) => granted[name],
    has: (name) => granted[name] !== undefined,
    toObject: () => ({ ...granted }),
  })
}

function apply(update) {
  for (const name of Object.keys(vars)) delete vars[name]
  Object.assign(vars, update.vars)
  Object.assign(env.meta, update.meta)
  env.files.length = 0
  for (const file of update.files) env.files.push(toFile(file))
}

/**
 * Holds only the variables that the user granted. For any other, the script is told which flag it
 * needs, while packages, which probe for many, find it unset.
 */
function guarded(variables) {
  return new Proxy(variables, {
    get(_, name) {
      if (typeof name === "string" && !(name in variables) && !["then", "toJSON"].includes(name)) {
        call("ungrantedVariable", { name })
      }
      return variables[name]
    },
  })
}
