import { NOT_A_NUMBER } from "./bridge.js"
import { isZod, toJsonSchema } from "./zod.js"

/** A copy of a schema, or of options that hold some, with JSON Schema in place of Zod. */
export function schemaJson(value) {
  const text = JSON.stringify(value, function (key, member) {
    if (isZod(this[key])) return toJsonSchema(this[key])
    return Number.isNaN(member) ? NOT_A_NUMBER : member
  })
  return text && JSON.parse(text)
}
