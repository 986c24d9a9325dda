// What adds to a prompt: the globals, and the context that `runPrompt` hands to its callback.

import { call, describeError, register, start } from "./bridge.js"
import { env } from "./environment.js"
import { output } from "./output.js"
import { refiner, replyRefiner } from "./refinements.js"
import { schemaJson } from "./schemas.js"
import { allUnsupported, refuse, restUnsupported } from "./unsupported.js"
import { isBytes, toBase64, toList } from "./values.js"

export function createPrompt({ fenceFormat } = {}) {
  const promptOptions = { fenceFormat }
  // Parts may hold promises, so each is a function that is called once the prompt is complete.
  const pending = []

  function add(kind, resolve) {
    const site = new Error()
    pending.push(async () => sendable({ kind, stack: site.stack, ...(await resolve()) }, site))
  }

  function addNow(kind, fields) {
    add(kind, () => fields)
  }

  const context = {
    ...allUnsupported("defAgent defDiff generateImage importTemplate speak transcribe"),
    console,
    env,
    prompt,
    runPrompt: (generator, options) => runPrompt(generator, options),

    $(strings, ...values) {
      const options = {}
      add("template", async () => ({
        strings: templateStrings(strings),
        values: await Promise.all(values.map(templateValue)),
        options,
      }))
      return templateHandle(options)
    },

    writeText(text, options) {
      add("text", async () => ({ text: String((await text) ?? ""), options }))
    },

    assistant(text, options) {
      context.writeText(text, { ...options, role: "assistant" })
    },

    def(name, body, options) {
      add("def", async () => ({ name, bodies: toList(await body), options }))
      return call("reference", { name, options, promptOptions, isEmpty: isEmpty(body) })
    },

    fence(body, options) {
      context.def("", body, options)
    },

    defData(name, data, options) {
      add("data", async () => ({ name, data: await data, options }))
      return call("reference", { name, options, promptOptions })
    },

    defImages(images, options) {
      add("images", async () => ({
        images: await Promise.all(toList(await images).map(imageSource)),
        options,
      }))
    },

    defSchema(name, schema, options) {
      addNow("schema", { name, schema: schemaJson(schema), refiner: refiner(schema), options })
      return name
    },

    defTool(name, description, parameters, handler, options) {
      if (typeof name === "object") {
        if (!name?.spec) refuse("defTool({ …MCP servers })")
        const { spec, impl } = name
        return context.defTool(spec.name, spec.description, spec.parameters, impl, description)
      }
      const toolContext = { log: console.log, debug: console.debug, trace: output }
      const callback = (values) => handler(withContext(values, toolContext))
      addNow("tool", {
        name,
        description,
        parameters: schemaJson(parameters ?? {}),
        refiner: refiner(parameters),
        callback: registered("defTool", handler, callback),
        options,
      })
    },

    defFileOutput(patterns, description, options) {
      const names = toList(patterns).map((pattern) => pattern.filename ?? pattern)
      addNow("fileOutput", { patterns: names, description, options: schemaJson(options) })
    },

    defFileMerge(merge) {
      const callback = (filename, before, after) => merge(filename, "", before ?? undefined, after)
      addNow("fileMerge", { callback: registered("defFileMerge", merge, callback) })
    },

    defOutputProcessor(processor) {
      addNow("outputProcessor", { callback: registered("defOutputProcessor", processor) })
    },

    defChatParticipant(participant) {
      async function takeTurn(messages) {
        const turn = createPrompt()
        const result = await participant(turn.context, messages, messages.at(-1)?.content)
        if (result?.messages) refuse("defChatParticipant(() => ({ messages }))")
        return { parts: await turn.parts() }
      }
      addNow("participant", { callback: registered("defChatParticipant", participant, takeTurn) })
    },
  }

  async function parts() {
    const resolved = []
    for (const resolve of pending) resolved.push(await resolve())
    return resolved
  }

  return { context, parts }
}

async function runPrompt(generator, options, site = new Error()) {
  const settings = schemaJson(options)
  const { context, parts } = createPrompt(settings ?? {})
  const text = typeof generator === "function" ? await generator(context) : await generator
  let all = await parts()
  if (!all.length && typeof text === "string") all = [{ kind: "text", text }]
  const fields = { parts: all, options: settings, refiner: replyRefiner(options) }
  const result = await start("runPrompt", fields, site)
  if (!result.error) return result
  result.error = Object.assign(site, result.error)
  if (options?.throwOnError) throw result.error
  return result
}

/** Starts once the present statement is over, so that `.options()` can still be called. */
function prompt(strings, ...values) {
  const site = new Error()
  const options = {}
  const result = Promise.resolve().then(() =>
    runPrompt((context) => context.$(strings, ...values), options, site)
  )
  result.options = (more) => (Object.assign(options, more), result)
  return result
}

/** Checks each part now. Later they are sent together, and an error could not name the line. */
function sendable(part, site) {
  try {
    JSON.stringify(part)
  } catch (error) {
    const [cause] = describeError(error).message.split("\n")
    throw Object.assign(site, { message: `This value cannot be put in a prompt. ${cause}` })
  }
  return part
}

function registered(name, given, callback = given) {
  if (typeof given !== "function") throw new Error(`\`${name}\` needs a function`)
  return register(callback)
}

/** A tool's own `context` parameter wins, and ours stays out of copies of its arguments. */
function withContext(values, value) {
  return "context" in values ? values : Object.defineProperty(values, "context", { value })
}

function isEmpty(body) {
  return typeof body === "string" ? !body.trim() : !toList(body).length
}

/** A backslash that starts no valid escape, as in `C:\users`, leaves only the raw text. */
export function templateStrings(strings) {
  return [strings].flat().map((text, index) => text ?? strings.raw[index])
}

async function templateValue(given) {
  const awaited = await given
  const value = typeof awaited === "function" ? await awaited() : awaited
  if (value instanceof Date) return value.toISOString()
  if ([Error, RegExp, URL].some((type) => value instanceof type)) return String(value)
  if (value instanceof Set) return [...value]
  if (value instanceof Map) return Object.fromEntries(value)
  return typeof value === "object" && value !== null ? value : String(value ?? "")
}

function templateHandle(options) {
  const setter = (key) => (value) => ((options[key] = value), handle)
  const keys = ["role", "maxTokens", "priority", "flex", "cacheControl"]
  const setters = Object.fromEntries(keys.map((key) => [key, setter(key)]))
  const handle = restUnsupported("$`…`", setters)
  return handle
}

async function imageSource(given) {
  const image = await given
  if (isBytes(image)) return { content: await toBase64(image), encoding: "base64" }
  return typeof image === "string" || image instanceof URL ? { filename: String(image) } : image
}
