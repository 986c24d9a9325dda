// `workspace`. Python judges every path, and keeps what is written apart from the project.

import { call } from "./bridge.js"
import { parseLeniently } from "./formats.js"
import { restUnsupported } from "./unsupported.js"
import { isBytes, toBase64, toList } from "./values.js"

const caches = new Map()

/** A file that is not text is only a fault once the script wants its content. */
export function toFile({ problem, ...file }) {
  if (!problem) return file
  return Object.defineProperty(file, "content", {
    configurable: true,
    get() {
      throw new Error(problem)
    },
  })
}

async function readText(given) {
  const file = await given
  if (typeof file?.content === "string") return file
  return toFile(call("read", { filename: file?.filename ?? file }))
}

function reader(format) {
  return async (given, options) => {
    const { filename, content } = await readText(given)
    return parseLeniently(format, content, { ...options, filename })
  }
}

async function findFiles(globs, options) {
  return call("findFiles", { globs: toList(globs), options }).map(toFile)
}

async function grep(pattern, globOrOptions, more) {
  const options = typeof globOrOptions === "string"
    ? { ...more, glob: globOrOptions }
    : { ...globOrOptions }
  const names = toList(options.glob ?? "*").map((glob) => glob.includes("/") ? glob : `**/${glob}`)
  const folders = toList(options.path ?? ".")
  const globs = folders.flatMap((folder) => names.map((name) => `${folder}/${name}`))
  const regex = new RegExp(pattern)
  const files = []
  const matches = []
  for (const file of call("findFiles", { globs, options: { ...options, readText: true } })) {
    if (file.problem || file.encoding) continue
    const lines = file.content.split(/\r?\n/).flatMap((line, index) =>
      line.search(regex) < 0 ? [] : [{ filename: file.filename, content: `[${index + 1}] ${line}` }]
    )
    if (lines.length) files.push(file)
    for (const line of lines) matches.push(line)
  }
  return { files, matches }
}

async function writeCached(given, options) {
  const file = isBytes(given)
    ? { content: await toBase64(given), encoding: "base64" }
    : await readText(given)
  return call("writeCached", { ...file, options })
}

/** Lasts for one run. */
async function cache(name) {
  const entries = caches.getOrInsert(name, new Map())
  const self = restUnsupported("workspace.cache(…)", {
    name,
    get: async (key) => entries.get(JSON.stringify(key)),
    set: async (key, value) => void entries.set(JSON.stringify(key), value),
    values: async () => [...entries.values()],
    async getOrUpdate(key, update, isValid = () => true) {
      if (entries.has(JSON.stringify(key))) return { key, value: await self.get(key), cached: true }
      const value = await update()
      if (isValid(value)) await self.set(key, value)
      return { key, value }
    },
  })
  return self
}

export const workspace = restUnsupported("workspace", {
  readText,
  readJSON: reader("json"),
  readYAML: reader("yaml"),
  readCSV: reader("csv"),
  readXML: reader("xml"),
  readINI: reader("ini"),
  readData: reader(undefined),
  findFiles,
  grep,
  stat: async (filename) => call("stat", { filename }),
  writeText: async (filename, content) => call("write", { filename, content }),
  appendText: async (filename, content) => call("write", { filename, content, append: true }),
  writeFiles: async (files) => toList(files).forEach((file) => call("write", file)),
  copyFile: async (from, filename) => call("copy", { from, filename }),
  writeCached,
  cache,
})
