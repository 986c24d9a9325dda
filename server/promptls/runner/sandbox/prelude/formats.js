// `YAML`, `CSV`, `parsers` and their like. Python parses, writes and validates.

import { call } from "./bridge.js"
import { templateStrings } from "./prompt.js"
import { refinementErrors } from "./refinements.js"
import { schemaJson } from "./schemas.js"
import { restUnsupported } from "./unsupported.js"
import { toList, toText } from "./values.js"

/** Gives `options.defaultValue` for text that is missing or malformed, or breaks its schema. */
export function parseLeniently(format, text, options) {
  if (text === undefined) return options?.defaultValue
  const parsed = call("parse", { format, text, options: schemaJson(options), isLenient: true })
  const [refinementError] = parsed ? refinementErrors(options?.schema, parsed.data) : []
  if (parsed && !refinementError) return parsed.data
  if (parsed && options.throwOnValidationError) {
    throw new Error(`The data does not fit the schema: ${refinementError}`)
  }
  return options?.defaultValue
}

function validateJSON(schema, data) {
  const verdict = call("validate", { schema: schemaJson(schema), data })
  const schemaError = verdict.pathValid && refinementErrors(schema, data).join("\n")
  return schemaError ? { ...verdict, pathValid: false, schemaError } : verdict
}

const lenient = (format) => (text, options) => parseLeniently(format, toText(text), options)

const strict = (format) => (text, options) =>
  call("parse", { format, text: toText(text), options: schemaJson(options) })?.data

const writer = (format) => (value, options) => call("stringify", { format, value, options })

function dedent(strings, ...values) {
  return call("dedent", { strings: templateStrings(strings), values: values.map(String) })
}

function splitMarkdown(text) {
  return call("splitMarkdown", { text: toText(text) ?? "" })
}

function frontmatter(text, format = "yaml", options = {}) {
  const { frontMatter } = splitMarkdown(text)
  return format === "text" ? frontMatter : parseLeniently(format, frontMatter, options)
}

function updateFrontmatter(text, changes, format = "yaml") {
  const { frontMatter = "", body } = splitMarkdown(text)
  const before = frontMatter.trim() ? strict(format)(frontMatter) : {}
  const given = Object.entries(changes ?? {}).filter(([, value]) => value !== undefined)
  const after = { ...before, ...Object.fromEntries(given) }
  for (const [key, value] of given) if (value === null) delete after[key]
  const written = format === "json" ? JSON.stringify(after, null, 2) : writer("yaml")(after)
  return `---\n${written.trimEnd()}\n---\n${body}`
}

function chunk(rows, size) {
  const step = Math.max(1, size)
  return Array.from({ length: Math.ceil(rows.length / step) }, (_, index) => ({
    chunkStartIndex: index * step,
    rows: rows.slice(index * step, (index + 1) * step),
  }))
}

function fences(text) {
  return call("fences", { text: toText(text) ?? "" })
}

function unfence(text, languages) {
  const wanted = toList(languages ?? "*")
  const isWanted = ({ language }) => wanted.includes("*") || wanted.includes(language)
  const found = fences(text).filter(isWanted)
  return found.length === 1 ? found[0].content : text
}

const yamlTag = (...template) => strict("yaml")(dedent(...template))

const members = {
  YAML: Object.assign(yamlTag, { parse: strict("yaml"), stringify: writer("yaml") }),
  JSON5: { parse: strict("json"), stringify: JSON.stringify },
  JSONL: { parse: strict("jsonl"), stringify: writer("jsonl") },
  INI: { parse: strict("ini"), stringify: writer("ini") },
  XML: { parse: strict("xml") },
  CSV: { parse: strict("csv"), stringify: writer("csv"), markdownify: writer("table"), chunk },
  MD: {
    frontmatter,
    updateFrontmatter,
    content: (text) => splitMarkdown(text).body,
    stringify: writer("markdown"),
  },
  JSONSchema: {
    infer: async (value) => call("inferSchema", { value }),
    fromParameters: (schema) => call("expandSchema", { schema: schemaJson(schema ?? {}) }),
  },
}

export const formats = Object.fromEntries(
  Object.entries(members).map(([name, each]) => [name, restUnsupported(name, each)]),
)

export const parsers = restUnsupported("parsers", {
  JSON5: lenient("json"),
  JSONL: lenient("jsonl"),
  JSONLLM: (text) => parseLeniently("json", text && unfence(text)),
  YAML: lenient("yaml"),
  TOML: lenient("toml"),
  CSV: lenient("csv"),
  INI: lenient("ini"),
  XML: lenient("xml"),
  frontmatter: (text, options) => frontmatter(text, options?.format, options),
  validateJSON,
  tidyData: (rows, options) => call("tidy", { rows, options }),
  dedent,
  fences,
  unfence,
})
