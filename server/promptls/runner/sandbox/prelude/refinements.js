// What Zod checks and JSON Schema cannot, such as `.refine`. Only the live schema can tell.

import { register } from "./bridge.js"
import { isZod } from "./zod.js"

// These issues are ignored. The JSON Schema has already checked types, and Zod would wrongly reject
// the JSON form of a `z.date()` or a `z.set()`.
const SETTLED = /^invalid_(type|union|value|literal|key|element)$/

/** Registers a function that returns Zod's issues for data. Python calls it by the returned id. */
export function refiner(schema) {
  return register(async (data) => {
    const issues = []
    for (const [zod, part, path] of zodParts(schema, data)) {
      const thrown = (error) => ({ error: { issues: [{ message: String(error), path: [] }] } })
      issues.push(...issuesOf(await zod.safeParseAsync(part).catch(thrown), path))
    }
    return issues
  })
}

/** The same, for the options of `script()` or `runPrompt`. */
export function replyRefiner(options) {
  const definition = options?.responseFormat?.json_schema ?? options?.responseFormat
  const schema = definition?.schema ?? options?.responseSchema
  return schema ? refiner(schema) : undefined
}

/** The issues of data that fits the JSON Schema, a line each. */
export function refinementErrors(schema, data) {
  return [...zodParts(schema, data)]
    .flatMap(([zod, part, path]) => issuesOf(zod.safeParse(part), path))
    .map(({ path, message }) => `${["$", ...path.map(pathStep)].join("")}: ${message}`)
}

const pathStep = (step) => typeof step === "number" ? `[${step}]` : `.${step}`

function issuesOf({ error }, outer) {
  return (error?.issues ?? [])
    .filter(({ code }) => !SETTLED.test(code))
    .map(({ message, path }) => ({ message, path: [...outer, ...path] }))
}

/** Each Zod schema within a shorthand or a JSON Schema, with the data that it describes. */
function* zodParts(schema, data, path = []) {
  if (isZod(schema)) return yield [schema, data, path]
  if (![schema, data].every((each) => each && typeof each === "object")) return
  const fields = schema.type === "object" ? schema.properties : schema
  const item = Array.isArray(schema) ? schema[0] : schema.items
  for (const [key, member] of Array.isArray(data) ? data.entries() : Object.entries(data)) {
    yield* zodParts(Array.isArray(data) ? item : fields?.[key], member, [...path, key])
  }
}
