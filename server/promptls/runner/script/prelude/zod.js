// The JSON Schema that the author of a live Zod 3 or 4 schema means.
//
// It is the twin of `syntax/zod/meaning.py`, and tests hold the two equal. It reads a schema's
// definition instead of calling a converter: those change from version to version, and Zod 3 has none.

const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?`;
// For the formats that JSON Schema has no name for, where Zod's definition holds no exact pattern.
const PATTERNS = {
  base64: "^([0-9a-zA-Z+/]{4})*(([0-9a-zA-Z+/]{2}==)|([0-9a-zA-Z+/]{3}=))?$",
  base64url: "^([0-9a-zA-Z-_]{4})*(([0-9a-zA-Z-_]{2}(==)?)|([0-9a-zA-Z-_]{3}(=)?))?$",
  jwt: String.raw`^[A-Za-z0-9-_]+\.[A-Za-z0-9-_]+\.[A-Za-z0-9-_]*$`,
  cuid: String.raw`^[cC][^\s-]{8,}$`,
  cuid2: "^[0-9a-z]+$",
  ulid: "^[0-9A-HJKMNP-TV-Z]{26}$",
  nanoid: "^[a-zA-Z0-9_-]{21}$",
  emoji: String.raw`^(\p{Extended_Pictographic}|\p{Emoji_Component})+$`,
  time: `^${TIME}$`,
  datetime: String.raw`^\d{4}-\d\d-\d\dT${TIME}(?:Z|[+-]\d\d:?\d\d)?$`,
};
const SAME_NAME = ["email", "date", "duration", "hostname", "ipv4", "ipv6", "uuid"];
const FORMATS = {
  ...Object.fromEntries(SAME_NAME.map((name) => [name, name])),
  guid: "uuid",
  url: "uri",
  datetime: "date-time",
};
const RANGES = { int32: [-(2 ** 31), 2 ** 31 - 1], uint32: [0, 2 ** 32 - 1] };
const BOUNDS = { gte: "minimum", gt: "exclusiveMinimum", lte: "maximum", lt: "exclusiveMaximum" };
const OPTIONAL = ["optional", "default", "prefault", "undefined"];
const TRANSPARENT = ["optional", "nonoptional", "default", "prefault", "catch", "readonly", "pipe"];
const MAX_SCHEMAS = 50_000;

export function isZod(value) {
  return typeof value?._zod?.def?.type === "string" || typeof value?._def?.typeName === "string";
}

export function toJsonSchema(schema) {
  return new Conversion().run(schema);
}

/** Whether its author lets a field with this schema be left out. */
export function isOptional(schema) {
  return new Conversion().isOptional(schema);
}

// Both versions are first read into one form, with the names that `syntax/zod/tree.py` uses.

function readZod4(schema) {
  const { def, traits } = schema._zod;
  const notes = schema.meta?.() ?? globalThis.__zod_globalRegistry?.get(schema) ?? {};
  const checks = [...(traits.has("$ZodCheck") ? [schema] : []), ...(def.checks ?? [])];
  const isPreprocess = def.in?._zod.def.type === "transform";
  return {
    kind: def.type,
    notes,
    checks: checks.flatMap((check) => readZod4Check(check._zod.def)),
    inner: def.innerType ?? def.element ?? def.valueType ?? (isPreprocess ? def.out : def.in),
    parts: def.options ?? def.items ?? (def.left ? [def.left, def.right] : [def.keyType]),
    rest: def.catchall ?? def.rest,
    shape: def.shape,
    getter: def.getter,
    values: def.entries ? enumValues(def.entries) : def.values,
    value: def.defaultValue,
    isExclusive: def.inclusive === false && !def.discriminator,
    // Before `partial` was a flag, a partial record's key forgot its values.
    isPartial: def.partial || !def.keyType?._zod.values,
    hasOptionalItems: true,
  };
}

function readZod4Check(def) {
  const size = def.minimum ?? def.maximum ?? def.length ?? def.size;
  switch (def.check) {
    case "min_length":
    case "min_size":
      return { name: "min", value: size };
    case "max_length":
    case "max_size":
      return { name: "max", value: size };
    case "length_equals":
    case "size_equals":
      return { name: "length", value: size };
    case "greater_than":
      return { name: def.inclusive ? "gte" : "gt", value: def.value };
    case "less_than":
      return { name: def.inclusive ? "lte" : "lt", value: def.value };
    case "multiple_of":
      return { name: "multipleOf", value: def.value };
    case "number_format":
      return { name: "range", value: def.format };
    case "string_format": {
      const name = { starts_with: "startsWith", ends_with: "endsWith" }[def.format] ?? def.format;
      const isLax = name.startsWith("base64");
      const value = def.prefix ?? def.suffix ?? def.includes;
      return { ...def, name, value, regex: isLax ? undefined : def.pattern, isText: true };
    }
    default:
      return [];
  }
}

const ZOD_3_KINDS = {
  ZodDiscriminatedUnion: "union",
  ZodNativeEnum: "enum",
  ZodEffects: "pipe",
  ZodPipeline: "pipe",
  ZodBranded: "pipe",
};

function readZod3({ _def: def }) {
  const kind = ZOD_3_KINDS[def.typeName] ?? def.typeName.slice(3).toLowerCase();
  const { minLength, maxLength, exactLength, minSize, maxSize } = def;
  const sizes = { min: minLength ?? minSize, max: maxLength ?? maxSize, length: exactLength };
  const checks = Object.entries(sizes).flatMap(([name, size]) => (size ? { ...size, name } : []));
  const isList = Array.isArray(def.values);
  return {
    kind,
    notes: def.description === undefined ? {} : { description: def.description },
    checks: [...checks, ...(def.checks ?? []).flatMap((check) => readZod3Check(kind, check))],
    inner: def.innerType ?? def.type ?? def.valueType ?? def.schema ?? def.in,
    parts: def.options ?? def.items ?? (def.left ? [def.left, def.right] : [def.keyType]),
    rest: def.catchall ?? def.rest,
    shape: def.shape?.(),
    getter: def.getter,
    values: kind === "enum" ? (isList ? def.values : enumValues(def.values)) : [def.value],
    value: def.defaultValue?.(),
    isLoose: def.unknownKeys === "passthrough",
    isPartial: true,
  };
}

function readZod3Check(kind, check) {
  const name = check.kind;
  if (kind === "string") {
    if (["trim", "toLowerCase", "toUpperCase"].includes(name)) return [];
    return { ...check, name, isText: !["min", "max", "length"].includes(name) };
  }
  const bound = { min: "gt", max: "lt" }[name];
  if (bound) return { name: check.inclusive ? `${bound}e` : bound, value: check.value };
  return name === "int" ? { name: "range", value: name } : { name, value: check.value };
}

/** TypeScript also maps each number of an enum back to its name. */
function enumValues(entries) {
  const numbers = Object.values(entries).filter((value) => typeof value === "number");
  const isName = (key) => !numbers.some((number) => String(number) === key);
  return Object.keys(entries).filter(isName).map((key) => entries[key]);
}

class Conversion {
  #read = new Map();
  #targets = new Map();
  #done = new Map();
  // The schemas that are being converted, with the reference to each that recurs.
  #open = new Map();
  #definitions = {};
  #room = MAX_SCHEMAS;

  run(root) {
    root = this.#behindLazy(root);
    this.#open.set(root, "#");
    const result = this.#body(root);
    return isEmpty(this.#definitions) ? result : { ...result, $defs: this.#definitions };
  }

  isOptional(schema, seen = new Set()) {
    if (seen.has(schema)) return false;
    seen.add(schema);
    const { kind, inner, parts, getter } = this.#type(schema);
    if (OPTIONAL.includes(kind)) return true;
    if (kind === "lazy") return this.isOptional(this.#target(getter), seen);
    if (kind === "union") return parts.some((option) => this.isOptional(option, seen));
    const isWrapper = kind === "nullable" || TRANSPARENT.includes(kind);
    return isWrapper && kind !== "nonoptional" && this.isOptional(inner, seen);
  }

  #type(schema) {
    if (!isZod(schema)) throw new TypeError("A Zod schema holds something that is not a schema");
    if (!this.#read.has(schema)) this.#read.set(schema, (schema._zod ? readZod4 : readZod3)(schema));
    return this.#read.get(schema);
  }

  #target(getter) {
    this.#spend(1);
    if (!this.#targets.has(getter)) this.#targets.set(getter, getter());
    return this.#targets.get(getter);
  }

  #spend(count) {
    this.#room -= count;
    if (this.#room < 0) throw new RangeError("This Zod schema expands to too many schemas");
  }

  #behindLazy(schema) {
    const { kind, notes, getter } = this.#type(schema);
    return kind === "lazy" && isEmpty(notes) ? this.#behindLazy(this.#target(getter)) : schema;
  }

  #use(schema) {
    schema = this.#behindLazy(schema);
    if (this.#done.has(schema)) return this.#done.get(schema);
    if (this.#open.has(schema)) {
      this.#open.set(schema, this.#open.get(schema) ?? this.#reserve(schema));
      return { $ref: this.#open.get(schema) };
    }
    this.#open.set(schema, null);
    let result = this.#body(schema);
    const reference = this.#open.get(schema);
    this.#open.delete(schema);
    if (reference) {
      this.#definitions[definitionName(reference)] = result;
      result = { $ref: reference };
    }
    this.#done.set(schema, result);
    return result;
  }

  #reserve(schema) {
    const { id } = this.#type(schema).notes;
    let name = /^[A-Za-z_]\w*$/.test(id ?? "") ? id : "";
    let count = Object.keys(this.#definitions).length;
    while (!name || name in this.#definitions) name = `Recursive${++count}`;
    this.#definitions[name] = {};
    return `#/$defs/${name}`;
  }

  #body(schema) {
    this.#spend(1);
    const type = this.#type(schema);
    const { id: _, ...notes } = type.notes;
    const result = { ...this.#keywords(type), ...notes };
    // Providers refuse keywords beside a reference.
    const { $ref, ...others } = result;
    return $ref && !isEmpty(others) ? { ...others, anyOf: [{ $ref }] } : result;
  }

  #keywords(type) {
    const { kind, inner, parts, checks } = type;
    if (kind === "default" || kind === "prefault") return { ...this.#use(inner), default: type.value };
    if (TRANSPARENT.includes(kind)) return this.#use(inner);
    switch (kind) {
      case "string":
        return string(checks);
      case "number":
        return number(checks);
      case "bigint":
        return { type: "integer" };
      case "date":
        return { type: "string", format: "date-time" };
      case "boolean":
      case "null":
        return { type: kind };
      case "enum":
      case "literal":
        return choices(type);
      case "array":
        return { type: "array", items: this.#use(inner), ...sizes(checks, "Items") };
      case "set":
        return { type: "array", items: this.#use(inner), uniqueItems: true, ...sizes(checks, "Items") };
      case "tuple":
        return this.#tuple(type);
      case "object":
        return this.#object(type);
      case "record":
        return this.#record(type);
      case "nullable": {
        const { description, ...bare } = this.#use(inner);
        return { ...this.#union([bare, { type: "null" }]), ...given({ description }) };
      }
      case "union": {
        const branches = parts.map((option) => this.#use(option));
        return type.isExclusive ? { oneOf: branches } : this.#union(branches);
      }
      case "intersection":
        return this.#both(this.#use(parts[0]), this.#use(parts[1]));
      case "lazy":
        return this.#use(this.#target(type.getter));
      case "never":
      case "undefined":
      case "void":
        return { not: {} };
      case "any":
      case "unknown":
      case "custom":
      case "transform":
        return {};
      default:
        throw new TypeError(`JSON cannot hold what \`z.${kind}()\` takes`);
    }
  }

  #tuple({ parts, rest, hasOptionalItems }) {
    const prefixItems = parts.length ? parts.map((item) => this.#use(item)) : undefined;
    let minItems = parts.length;
    while (minItems && hasOptionalItems && this.isOptional(parts[minItems - 1])) minItems--;
    const others = rest ? { items: this.#use(rest) } : { maxItems: parts.length };
    return { type: "array", ...given({ prefixItems }), minItems, ...others };
  }

  #object({ shape, rest, isLoose = false }) {
    const fields = Object.entries(shape);
    const required = fields.filter(([, field]) => !this.isOptional(field)).map(([name]) => name);
    const properties = fields.map(([name, field]) => [name, this.#use(field)]);
    if (!rest || this.#type(rest).kind === "never") return object(properties, required, isLoose);
    const others = this.#use(rest);
    return object(properties, required, isEmpty(others) || others);
  }

  #record({ parts, inner, isPartial }) {
    let key = this.#use(parts[0]);
    const value = this.#use(inner);
    const names = key.enum ?? [key.const];
    if (names.every((name) => typeof name === "string")) {
      const required = isPartial || this.isOptional(inner) ? [] : names;
      return object(names.map((name) => [name, value]), required, false);
    }
    if (key.type === "number" || key.type === "integer") {
      key = { type: "string", pattern: key.type === "number" ? "^-?\\d+(\\.\\d+)?$" : "^-?\\d+$" };
    }
    const isConstrained = Object.keys(key).some((name) => !["type", "description"].includes(name));
    return { type: "object", ...(isConstrained && { propertyNames: key }), additionalProperties: value };
  }

  #union(branches) {
    const kept = [];
    for (const option of branches.flatMap((each) => (holdsOnly(each, "anyOf") ? each.anyOf : each))) {
      const isNever = holdsOnly(option, "not") && isEmpty(option.not);
      if (!isNever && !(isNull(option) && kept.some(isNull))) kept.push(option);
    }
    this.#spend(kept.length);
    return kept.length > 1 ? { anyOf: kept } : (kept[0] ?? { not: {} });
  }

  /** Closed objects refuse each other's keys under `allOf`, so they are merged instead. */
  #both(left, right) {
    this.#spend(1);
    const sides = [left, right].map((side) => {
      const definition = side.$ref && this.#definitions[definitionName(side.$ref)];
      return definition && !isEmpty(definition) ? definition : side;
    });
    const at = sides.findIndex((side) => side.anyOf && !side.type);
    if (at >= 0) return this.#union(sides[at].anyOf.map((each) => this.#both(...sides.with(at, each))));
    if (sides.some((side) => side.$ref)) {
      throw new TypeError("A Zod schema cannot hold an intersection with itself. Use `.extend()`");
    }
    const areObjects = sides.every((side) => side.type === "object");
    return areObjects ? this.#merged(...sides) : { allOf: [left, right] };
  }

  #merged(left, right) {
    const properties = { ...left.properties, ...right.properties };
    for (const [name, first] of Object.entries(left.properties ?? {})) {
      const second = properties[name];
      if (!areAlike(first, second)) properties[name] = this.#both(first, second);
    }
    const merged = { ...right, ...left, properties };
    const required = new Set([...(left.required ?? []), ...(right.required ?? [])]);
    if (required.size) merged.required = [...required];
    if (left.additionalProperties === false) merged.additionalProperties = right.additionalProperties;
    return merged;
  }
}

function object(properties, required, additionalProperties) {
  return {
    type: "object",
    properties: Object.fromEntries(properties),
    ...(required.length && { required }),
    additionalProperties,
  };
}

function string(checks) {
  const result = { type: "string", ...sizes(checks, "Length") };
  const patterns = [];
  for (const check of checks.filter(({ isText }) => isText)) {
    const formats = formatNames(check);
    const pattern = formats.length ? undefined : patternOf(check);
    if (pattern) patterns.push(pattern);
    else Object.assign(result, all("format", formats.length ? formats : [check.name], "anyOf"));
  }
  return { ...result, ...all("pattern", patterns, "allOf") };
}

function formatNames({ name, version, local, precision }) {
  if (name === "ip") return (version ? [version] : ["v4", "v6"]).map((each) => `ip${each}`);
  return name in FORMATS && !local && precision !== -1 ? [FORMATS[name]] : [];
}

function patternOf({ name, value, regex }) {
  if (["startsWith", "endsWith", "includes"].includes(name)) {
    const text = value.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    return new RegExp({ startsWith: `^${text}`, endsWith: `${text}$` }[name] ?? text).source;
  }
  const flags = regex?.flags.replace(/[^ims]/g, "");
  return flags ? `(?${flags}:${regex.source})` : (regex?.source ?? PATTERNS[name]);
}

function number(checks) {
  const ranges = checks.filter(({ name }) => name === "range").map(({ value }) => value);
  const result = { type: ranges.some((range) => range.includes("int")) ? "integer" : "number" };
  const implied = ranges.flatMap((range) =>
    (RANGES[range] ?? []).map((value, side) => ({ name: side ? "lte" : "gte", value }))
  );
  for (const [exclusive, inclusive] of [["gt", "gte"], ["lt", "lte"]]) {
    const bounds = [...named(checks, exclusive), ...named([...checks, ...implied], inclusive)];
    const bound = tightest(bounds, exclusive === "gt");
    if (bound) result[BOUNDS[bound.name]] = bound.value;
  }
  const [multipleOf, ...others] = new Set(named(checks, "multipleOf").map(({ value }) => value));
  const allOf = others.length ? others.map((multipleOf) => ({ multipleOf })) : undefined;
  return { ...result, ...given({ multipleOf, allOf }) };
}

function choices({ kind, values }) {
  if (values.some((value) => !["string", "number", "boolean"].includes(typeof value) && value !== null)) {
    throw new TypeError(`JSON cannot hold a value of this \`z.${kind}()\``);
  }
  const types = new Set(values.map((value) => (value === null ? "null" : typeof value)));
  const type = types.size === 1 ? [...types][0] : undefined;
  const isConstant = kind === "literal" && values.length === 1;
  return { ...given({ type }), ...(isConstant ? { const: values[0] } : { enum: [...values] }) };
}

function sizes(checks, unit) {
  const limit = (side) => tightest(named(checks, side, "length"), side === "min")?.value;
  return given({ [`min${unit}`]: limit("min"), [`max${unit}`]: limit("max") });
}

/** The first of equals. */
function tightest(bounds, isLower) {
  return bounds.toSorted((a, b) => (isLower ? b.value - a.value : a.value - b.value))[0];
}

/** The keyword, or a branch for each of its values if it has several. */
function all(keyword, values, combiner) {
  const branches = values.map((value) => ({ [keyword]: value }));
  return branches.length > 1 ? { [combiner]: branches } : branches[0];
}

function areAlike(first, second) {
  if (first === second) return true;
  if (![first, second].every((each) => each && typeof each === "object")) return false;
  const keys = Object.keys(first);
  return keys.length === Object.keys(second).length && keys.every((key) => areAlike(first[key], second[key]));
}

const named = (checks, ...names) => checks.filter(({ name }) => names.includes(name));
const given = (members) => Object.fromEntries(Object.entries(members).filter(([, v]) => v !== undefined));
const isEmpty = (members) => Object.keys(members).length === 0;
const holdsOnly = (schema, keyword) => keyword in schema && Object.keys(schema).length === 1;
const isNull = (schema) => holdsOnly(schema, "type") && schema.type === "null";
const definitionName = (reference) => reference.replace("#/$defs/", "");
