// The script's end of the bridge to Python (see ../bridge.py): one line out, one line back.

const MARK = "\x1e"
const NEWLINE = 10
const POLL_MILLISECONDS = 4

/** Stands for NaN, which JSON lacks and the schema shorthand needs. */
export const NOT_A_NUMBER = "\0NaN"

const jobs = new Map()
const callbacks = []
const chunk = new Uint8Array(1 << 16)
let isPolling = false

/** Asks Python and waits. Every message carries the stack, from which Python finds the line. */
export function call(method, fields = {}) {
  const text = JSON.stringify({ method, stack: new Error().stack, ...fields })
  send(MARK + text.replaceAll(JSON.stringify(NOT_A_NUMBER), "NaN") + "\n")
  const { value, error } = JSON.parse(receive())
  if (error !== undefined) throw new Error(error)
  return value
}

/** Starts something slow, beside any other jobs. `site` is the error that a failure throws. */
export function start(method, fields, site = new Error()) {
  const id = call(method, { ...fields, stack: site.stack })
  const job = { ...Promise.withResolvers(), site }
  jobs.set(id, job)
  if (!isPolling) poll()
  return job.promise
}

/** The number by which Python can call `callback`. */
export function register(callback) {
  return callbacks.push(callback) - 1
}

/** Resolves once no job is left, including any that the script did not await. */
export async function settled() {
  while (jobs.size) await pause()
}

export function describeError(error) {
  if (!(error instanceof Error)) {
    return { message: typeof error === "string" ? error : (error?.message ?? Deno.inspect(error)) }
  }
  const isPlain = error.name === "Error" || error.name === "NotCapable"
  const message = isPlain ? error.message : `${error.name}: ${error.message}`
  return { message, stack: error.stack }
}

// Events are polled, not awaited on stdin: Deno cannot cancel a pending read, which would then take
// the reply to a synchronous call.
async function poll() {
  isPolling = true
  while (jobs.size) {
    await pause()
    for (const event of call("poll", { stack: "" })) {
      if ("job" in event) finish(event)
      else answer(event)
    }
  }
  isPolling = false
}

function finish({ job, value, error }) {
  const { resolve, reject, site } = jobs.get(job)
  jobs.delete(job)
  if (error === undefined) resolve(value)
  else reject(Object.assign(site, { message: error }))
}

async function answer({ ticket, callback, values }) {
  try {
    call("answer", { ticket, value: await callbacks[callback](...values) })
  } catch (error) {
    call("answer", { ticket, error: describeError(error) })
  }
}

function pause() {
  return new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS))
}

function send(text) {
  let bytes = new TextEncoder().encode(text)
  while (bytes.length) bytes = bytes.subarray(Deno.stdout.writeSync(bytes))
}

function receive() {
  const decoder = new TextDecoder()
  let text = ""
  for (;;) {
    const length = Deno.stdin.readSync(chunk)
    if (length === null) Deno.exit(1)
    text += decoder.decode(chunk.subarray(0, length), { stream: true })
    if (chunk[length - 1] === NEWLINE) return text
  }
}
