// `host` and `path`.

import nodePath from "node:path"
import { fileURLToPath } from "node:url"
import { start } from "./bridge.js"
import { refuse, restUnsupported } from "./unsupported.js"
import { workspace } from "./workspace.js"

const TEXT_TYPE = /^$|^text\/|json|xml|yaml|javascript/

async function exec(command, args, options) {
  const fields = Array.isArray(args)
    ? { args: args.map(String), options }
    : { options: args ?? options }
  return start("exec", { command, ...fields })
}

async function fetchText(given, { convert, ...options } = {}) {
  if (convert) refuse("host.fetchText(…, { convert })")
  const filename = String(given?.filename ?? given)
  if (!/^https?:\/\//i.test(filename)) {
    const file = await workspace.readText(given)
    const ok = file.content !== undefined
    return { ok, status: ok ? 200 : 404, text: file.content, file }
  }
  const response = await fetch(filename, options)
  const { ok, status, statusText } = response
  const type = response.headers.get("content-type")?.split(";")[0] ?? ""
  const text = TEXT_TYPE.test(type) ? await response.text() : undefined
  const file = text === undefined
    ? { filename, type, encoding: "base64", content: (await response.bytes()).toBase64() }
    : { filename, type, content: text }
  return ok ? { ok, status, statusText, text, file } : { ok, status, statusText }
}

export const host = restUnsupported("host", {
  exec,
  fetch: (...values) => fetch(...values),
  fetchText,
})

export const path = restUnsupported("path", {
  ...nodePath,
  resolveFileURL: fileURLToPath,
  changeext(filename, extension) {
    const stem = filename.slice(0, filename.length - nodePath.extname(filename).length)
    return stem + (extension && !extension.startsWith(".") ? "." : "") + extension
  },
})
