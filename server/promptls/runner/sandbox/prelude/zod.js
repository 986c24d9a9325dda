// Reads the definitions of live Zod 3 and 4 schemas. `schemas/zod/live.py` converts what is read.
//
// No converter of Zod's is called: Zod 3 has none, and what Zod 4's writes changes between versions.

const MAX_SCHEMAS = 50_000
const KINDS_WITH_CHECKS = ["string", "number", "array", "set"]

export function isZod(value) {
  return typeof value?._zod?.def?.type === "string" || typeof value?._def?.typeName === "string"
}

/**
 * A node for each schema that `root` holds, with `root` first. Schemas may share parts or hold
 * themselves, so a node names another by its index. The names are those of `schemas/zod/tree.py`.
 */
export function zodGraph(root) {
  const indexes = new Map()
  // The getter of a `z.lazy` may make a new schema at each call, so it is called only once.
  const targets = new Map()

  function indexOf(schema) {
    if (!isZod(schema)) throw new TypeError("A Zod schema holds something that is not a schema")
    if (!indexes.has(schema)) indexes.set(schema, indexes.size)
    if (indexes.size > MAX_SCHEMAS) throw new RangeError("This Zod schema holds too many schemas")
    return indexes.get(schema)
  }

  function toNode({ kind, inner, parts, rest, shape, getter, checks, values, ...others }) {
    if (getter && !targets.has(getter)) targets.set(getter, getter())
    if (values?.some((value) => !isJsonScalar(value))) {
      throw new TypeError(`JSON cannot hold a value of this \`z.${kind}()\``)
    }
    const fields = Object.entries(shape ?? {}).map(([name, field]) => [name, indexOf(field)])
    return {
      ...others,
      kind,
      values,
      inner: inner && indexOf(inner),
      parts: parts?.map(indexOf),
      rest: rest ? indexOf(rest) : undefined,
      shape: Object.fromEntries(fields),
      target: getter && indexOf(targets.get(getter)),
      checks: KINDS_WITH_CHECKS.includes(kind) ? checks.filter(limitsSomething) : [],
    }
  }

  indexOf(root)
  // The iteration also reaches the schemas that `toNode` adds to the map.
  return Array.from(indexes.keys(), (each) => toNode(each._zod ? readZod4(each) : readZod3(each)))
}

const isJsonScalar = (value) =>
  value === null || ["string", "number", "boolean"].includes(typeof value)
/** Zod allows `.max(Infinity)` and `.max(undefined)`, whose bounds JSON cannot hold. */
const limitsSomething = ({ value }) => ![undefined, NaN, Infinity, -Infinity].includes(value)

function readZod4(schema) {
  const { def, traits } = schema._zod
  const checks = [...(traits.has("$ZodCheck") ? [schema] : []), ...(def.checks ?? [])]
  const isPreprocess = def.in?._zod.def.type === "transform"
  // A preprocess or a codec changes the data, so only one of its ends describes what goes in.
  const isTransform = isPreprocess || (def.type === "pipe" && def.transform)
  const isExclusive = def.type === "union" && def.inclusive === false && !def.discriminator
  // In older releases of Zod 4, a partial record has no flag. Its key just has no `values`.
  const isPartial = def.type === "record" && (def.partial || !def.keyType?._zod.values)
  return {
    major: 4,
    kind: isTransform ? "transform" : def.type === "transform" ? "conversion" : def.type,
    variant: isExclusive ? "exclusive" : isPartial ? "partial" : "",
    metadata: schema.meta?.() ?? globalThis.__zod_globalRegistry?.get(schema) ?? {},
    checks: checks.flatMap((check) => readZod4Check(check._zod.def)),
    inner: def.innerType ?? def.element ?? def.valueType ?? (isPreprocess ? def.out : def.in),
    parts: isTransform ? [] : partsOf(def),
    rest: def.catchall ?? def.rest,
    shape: def.shape,
    getter: def.getter,
    values: def.entries ? enumValues(def.entries) : def.values,
    value: def.defaultValue,
  }
}

function readZod4Check(def) {
  const size = def.minimum ?? def.maximum ?? def.length ?? def.size
  switch (def.check) {
    case "min_length":
    case "min_size":
      return { name: "min", value: size }
    case "max_length":
    case "max_size":
      return { name: "max", value: size }
    case "length_equals":
    case "size_equals":
      return { name: "length", value: size }
    case "greater_than":
      return { name: def.inclusive ? "gte" : "gt", value: def.value }
    case "less_than":
      return { name: def.inclusive ? "lte" : "lt", value: def.value }
    case "multiple_of":
      return { name: "multipleOf", value: def.value }
    case "number_format":
      return { name: "range", value: def.format }
    case "string_format": {
      const name = { starts_with: "startsWith", ends_with: "endsWith" }[def.format] ?? def.format
      // Zod's patterns for base64 take more than its checks do.
      const regex = name.startsWith("base64") ? undefined : def.pattern
      return textCheck(name, def.prefix ?? def.suffix ?? def.includes, regex, def)
    }
    default:
      return []
  }
}

const ZOD_3_KINDS = {
  ZodDiscriminatedUnion: "union",
  ZodNativeEnum: "enum",
  ZodEffects: "transform",
  ZodPipeline: "pipe",
  ZodBranded: "brand",
}

function readZod3({ _def: def }) {
  const kind = ZOD_3_KINDS[def.typeName] ?? def.typeName.slice(3).toLowerCase()
  const { minLength, maxLength, exactLength, minSize, maxSize } = def
  const sizes = { min: minLength ?? minSize, max: maxLength ?? maxSize, length: exactLength }
  const checks = Object.entries(sizes).flatMap(([name, size]) =>
    size ? { name, value: size.value } : []
  )
  const values = def.typeName === "ZodNativeEnum" ? enumValues(def.values) : def.values
  return {
    major: 3,
    kind,
    variant: kind === "record" ? "partial" : def.unknownKeys,
    metadata: { description: def.description },
    checks: [...checks, ...(def.checks ?? []).flatMap((check) => readZod3Check(kind, check))],
    inner: def.innerType ?? def.type ?? def.valueType ?? def.schema ?? def.in,
    parts: partsOf(def),
    rest: def.catchall ?? def.rest,
    shape: def.shape?.(),
    getter: def.getter,
    values: kind === "literal" ? [def.value] : values,
    value: def.defaultValue?.(),
  }
}

function readZod3Check(kind, check) {
  const { kind: name, value } = check
  if (kind === "string") {
    if (["trim", "toLowerCase", "toUpperCase"].includes(name)) return []
    if (["min", "max", "length"].includes(name)) return { name, value }
    return textCheck(name, value, check.regex, check)
  }
  const bound = { min: "gt", max: "lt" }[name]
  if (bound) return { name: check.inclusive ? `${bound}e` : bound, value }
  return name === "int" ? { name: "range", value: name } : { name, value }
}

/** A format also sends its pattern, since that depends on the version and on the user's options. */
function textCheck(name, text, regex, { version, local, precision }) {
  if (["startsWith", "endsWith", "includes"].includes(name)) return { name, value: text }
  const options = { version, local, precision, flags: regex?.flags }
  if (name === "regex") return { name, value: regex.source, options }
  return { name: "format", value: name, options, pattern: regex?.source }
}

function partsOf({ options, items, left, right, keyType, out }) {
  return options ?? items ?? [left, right, keyType, out].filter(Boolean)
}

/** TypeScript also maps each number of an enum back to its name. */
function enumValues(entries) {
  const numbers = Object.values(entries).filter((value) => typeof value === "number")
  const isName = (key) => !numbers.some((number) => String(number) === key)
  return Object.keys(entries).filter(isName).map((key) => entries[key])
}
