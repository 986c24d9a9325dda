// The rest of GenAIScript's API. Using any of it stops the run, even inside `try`.

import { call } from "./bridge.js"

export function refuse(name) {
  call("unsupported", { name })
}

/** Stands for a function, or for an object of functions. */
export function unsupported(name) {
  return restUnsupported(name, () => refuse(name))
}

/** `members`, with every other member unsupported. */
export function restUnsupported(name, members) {
  return new Proxy(members, {
    get(_, key) {
      const isProbe = typeof key === "symbol" || key === "then" || key === "toJSON"
      return isProbe || key in members ? members[key] : unsupported(`${name}.${key}`)
    },
  })
}

export function allUnsupported(names) {
  return Object.fromEntries(names.split(" ").map((name) => [name, unsupported(name)]))
}

export const unsupportedGlobals = allUnsupported(
  "DIFF HTML ffmpeg git github retrieval system tokenizers",
)
