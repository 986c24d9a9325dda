// `env.output`: Markdown for the user, which goes wherever `console.log` does.

import { call } from "./bridge.js"
import { restUnsupported } from "./unsupported.js"

const written = (format, value, options) => call("stringify", { format, value, options })
const asText = (value) => typeof value === "object" ? written("yaml", value) : String(value ?? "")
const print = (text) => console.log("%s", text)
const labelled = (label) => (message) => print(label + asText(message))

function fence(body, language) {
  const isData = typeof body === "object"
  const text = isData && language === "json" ? JSON.stringify(body, null, 2) : asText(body)
  print(written("fence", text, { language: language ?? (isData ? "yaml" : "") }))
}

function section(title) {
  print(`**${title}**`)
  return output
}

export const output = restUnsupported("env.output", {
  appendContent: labelled(""),
  log: labelled(""),
  p: labelled(""),
  item: labelled("- "),
  tip: labelled("> Tip: "),
  note: labelled("> Note: "),
  warn: labelled("> Warning: "),
  caution: labelled("> Caution: "),
  error: (message, error) => print(`> Error: ${message} ${error?.message ?? ""}`.trimEnd()),
  heading: (level, text) => print(`${"#".repeat(level)} ${text}`),
  itemValue: (name, value, unit = "") => print(`- ${name}: ${asText(value).trimEnd()}${unit}`),
  itemLink: (name, url) => print(url ? `- [${name}](${url})` : `- ${name}`),
  resultItem: (isSuccess, message) => print(`- ${isSuccess ? "✓" : "✗"} ${message}`),
  image: async (file, caption = "") => print(`![${caption}](${file?.filename ?? file})`),
  table: (rows) => print(written("table", rows)),
  fence,
  details: (title, body) => section(title).p(body),
  detailsFenced: (title, body, language) => section(title).fence(body, language),
  startDetails: section,
  startTraceDetails: section,
  endDetails: () => print(""),
})
