"""What `zod-to-json-schema` writes for Zod 3. Vercel's and OpenAI's SDKs each hold a copy of it."""

from typing import Literal, NamedTuple, TypeAlias

from promptls.languages.javascript.values import UNDEFINED, External
from promptls.model.values import Json
from promptls.schemas.zod import patterns
from promptls.schemas.zod.conversion import Conversion
from promptls.schemas.zod.drafts import Draft, Properties, put_fields
from promptls.schemas.zod.keywords import BOUND_KEYWORDS, put_all, put_choices, put_sizes, types_of
from promptls.schemas.zod.messages import UNMODELLED_KEYS, lost_flags
from promptls.schemas.zod.optionality import zod_3_takes
from promptls.schemas.zod.tree import TRANSPARENT, Check, ZodType
from promptls.text.source import Span

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
PRIMITIVES = {name: name for name in ("string", "number", "boolean", "null")} | {
    "bigint": "integer"
}
_FORMATS = patterns.STANDARD_FORMATS | {"time": "time"}
_WRITER_NAMES = dict.fromkeys(("boolean", "null", "date", "bigint"), "scalar") | {"set": "array"}

JsonPath: TypeAlias = tuple[str, ...]


class Zod3Options(NamedTuple):
    # If this is set, the schema is put under this name in `definitions`.
    name: str | None = None
    # Whether a schema that is used again becomes a reference to its first use.
    references: Literal["root", "none"] = "root"


class Zod3Position(NamedTuple):
    path: JsonPath
    # The path of the nearest field.
    field: JsonPath | None = None
    # Whether to write the schema out even if it has been seen.
    must_write_out: bool = False

    def under(self, *steps: str) -> "Zod3Position":
        return Zod3Position(self.path + steps, self.field)


class Zod3Conversion(Conversion):
    major = 3
    # The package escapes all but letters and digits. Its list of letters lacks `w` and `W`.
    escaped_characters = "[^A-VX-Za-vx-z0-9]"

    def __init__(self, options: Zod3Options) -> None:
        super().__init__()
        self._options = options
        self._seen: dict[ZodType, JsonPath] = {}
        # The getter of the innermost `z.lazy`, and the schemas that each getter has made.
        self._getter: Span | None = None
        self._made_by: dict[Span | None, list[ZodType]] = {}

    def convert_other_version(self, argument: ZodType) -> Draft:
        how = "cannot read a Zod 4 schema, and makes an empty one. Use `z.toJSONSchema()`"
        self.loses(argument, how)
        return self.convert(argument)

    def convert(self, root: ZodType) -> Draft:
        name = self._options.name
        result = self.draft(root)
        main = self.visit(
            root, Zod3Position(("#",) if name is None else ("#", "definitions", name))
        )
        if name is None:
            result.copy_from(main)
        else:
            result.put("$ref", f"#/definitions/{name}")
            result.put("definitions", Properties({name: main}))
        return result.put("$schema", DRAFT_7)

    def visit(self, schema: ZodType, position: Zod3Position) -> Draft:
        """Converts `schema` with the method `write_<kind>`, or refers to its first use."""
        draft = self.draft(schema)
        first_path = self._seen.get(schema)
        if first_path and not position.must_write_out and self.refer(draft, first_path, position):
            return draft
        self._seen[schema] = position.path
        if self._getter and _is_within(schema.link, self._getter):
            self._made_by.setdefault(self._getter, []).append(schema)
        if write := getattr(self, f"write_{_WRITER_NAMES.get(schema.kind, schema.kind)}", None):
            write(draft, position)
        elif schema.kind in TRANSPARENT or schema.kind == "promise":
            draft.copy_from(self.visit(schema.inner, position))
            if schema.kind == "default":
                draft.put("default", schema.value)
        elif schema.kind in ("never", "undefined", "nan"):
            draft.put("not", {})
        elif schema.kind not in ("any", "unknown", "opaque"):
            self.give_up(draft, f"`z.{schema.kind}()` is not modelled in this converter")
        if first_path and position.must_write_out:
            self._seen[schema] = first_path
        description = schema.metadata.get("description")
        return draft.put_metadata() if description and description.value else draft

    def refer(self, draft: Draft, first_path: JsonPath, position: Zod3Position) -> bool:
        """Makes `draft` refer to a schema seen before. False if that must be written out again."""
        if self._options.references == "root":
            draft.put("$ref", "/".join(first_path), draft.schema.link)
            return True
        is_recursive = (
            len(first_path) < len(position.path) and position.path[: len(first_path)] == first_path
        )
        if is_recursive:
            self.loses(
                draft.schema,
                "cuts this recursion, and lets any value stand where the schema recurs. "
                "Use Zod 4, or let it write references",
            )
        return is_recursive

    def write_scalar(self, draft: Draft, position: Zod3Position) -> None:
        kind = draft.schema.kind
        draft.put("type", PRIMITIVES.get(kind, "string"))
        if kind in ("date", "bigint"):
            draft.put("format", "date-time" if kind == "date" else "int64")

    def write_string(self, draft: Draft, position: Zod3Position) -> None:
        put_sizes(draft.put("type", "string"), "Length")
        formats: list[tuple[Json, External]] = []
        found: list[tuple[Json, External]] = []
        for check in draft.schema.checks:
            if check.name == "format" and check.value == "base64":
                draft.put("contentEncoding", "base64", check.call)
            elif names := patterns.format_names(check, _FORMATS):
                formats += [(name, check.call) for name in names]
            elif pattern := self.pattern(check):
                found.append((pattern, check.call))
            if lost := lost_flags(check):
                self.loses(draft.schema, lost, check.call)
        put_all(draft, "format", formats, "anyOf")
        put_all(draft, "pattern", found)

    def pattern(self, check: Check) -> Json:
        if check.name in ("startsWith", "endsWith", "includes"):
            return patterns.affix_pattern(check, self.escaped_characters)
        if check.name == "format":
            return patterns.zod_3_pattern(check.value)
        return check.value if check.name == "regex" else None

    def write_number(self, draft: Draft, position: Zod3Position) -> None:
        draft.put("type", "number")
        for check in draft.schema.checks:
            if check.name != "range":
                draft.put(BOUND_KEYWORDS.get(check.name, check.name), check.value, check.call)
            elif check.value == "int":
                draft.put("type", "integer", check.call)

    def write_enum(self, draft: Draft, position: Zod3Position) -> None:
        if "type" not in put_choices(draft):
            draft.put("type", ["string", "number"])

    def write_literal(self, draft: Draft, position: Zod3Position) -> None:
        if draft.schema.values() == [None]:
            draft.put("type", "object")
            how = "sends `z.literal(null)` as an object. Write `z.null()`"
            self.loses(draft.schema, how, draft.schema.call)
        else:
            put_choices(draft)

    def write_array(self, draft: Draft, position: Zod3Position) -> None:
        schema = draft.schema
        draft.put("type", "array")
        if schema.kind == "set":
            draft.put("uniqueItems", True)
        if self.has_items(schema):
            draft.put("items", self.visit(schema.inner, position.under("items")))
        for check in sorted(schema.checks, key=lambda check: check.name == "length"):
            for side in ("min", "max") if check.name == "length" else (check.name,):
                draft.put(f"{side}Items", check.value, check.call)

    def has_items(self, schema: ZodType) -> bool:
        return schema.kind == "set" or schema.inner.kind != "any"

    def write_tuple(self, draft: Draft, position: Zod3Position) -> None:
        schema = draft.schema
        draft.put("type", "array").put("minItems", len(schema.parts))
        draft.put("items", self._each(schema, position, "items"))
        if schema.rest:
            draft.put("additionalItems", self.visit(schema.rest, position.under("additionalItems")))
        else:
            draft.put("maxItems", len(schema.parts))

    def write_object(self, draft: Draft, position: Zod3Position) -> None:
        schema = draft.schema
        fields, drafts = schema.fields(), {}
        for name, field in fields.items():
            path = (*position.path, "properties", name)
            drafts[name] = self.visit(field, Zod3Position(path, path))
        put_fields(draft, drafts, [name for name in fields if self.requires(fields[name])])
        others: Json = schema.variant == "passthrough"
        if schema.rest and schema.rest.kind != "never":
            others = self.visit(schema.rest, position.under("additionalProperties"))
        draft.put("additionalProperties", others, schema.variant_call)

    def requires(self, field: ZodType) -> bool:
        return not zod_3_takes(field, UNDEFINED)

    def write_record(self, draft: Draft, position: Zod3Position) -> None:
        schema = draft.schema
        values = self.visit(schema.inner, position.under("additionalProperties"))
        draft.put("type", "object").put("additionalProperties", values)
        key = schema.parts[0]
        names = self.draft(key)
        if key.kind == "string" and key.checks:
            self.write_string(names, position)
        elif key.kind == "enum" and key.variant != "native":
            put_choices(names)
        elif key.kind in ("brand", "opaque"):
            self.give_up(names, UNMODELLED_KEYS)
        else:
            return
        names.pop("type", None)
        draft.put("propertyNames", names)

    def write_optional(self, draft: Draft, position: Zod3Position) -> None:
        inner = draft.schema.inner
        if position.path == position.field:
            draft.copy_from(self.visit(inner, position))
        else:
            never = self.draft(draft.schema).put("not", {})
            draft.put("anyOf", [never, self.visit(inner, position.under("anyOf", "1"))])

    def write_nullable(self, draft: Draft, position: Zod3Position) -> None:
        inner = draft.schema.inner
        if is_bare_primitive(inner):
            draft.put("type", [PRIMITIVES[inner.kind], "null"])
        else:
            null = self.draft(draft.schema).put("type", "null")
            draft.put("anyOf", [self.visit(inner, position.under("anyOf", "0")), null])

    def write_union(self, draft: Draft, position: Zod3Position) -> None:
        options = draft.schema.parts
        values = [value for option in options for value in option.values()]
        if all(map(is_bare_primitive, options)):
            types = list(dict.fromkeys(PRIMITIVES[option.kind] for option in options))
        elif all(each.kind == "literal" and not each.metadata for each in options) or all(
            each.kind == "enum" and each.variant != "native" for each in options
        ):
            types = types_of(values)
            distinct = dict.fromkeys((type(value) is bool, value) for value in values)
            draft.put("enum", [value for _, value in distinct])
        else:
            draft.put("anyOf", self._each(draft.schema, position, "anyOf"))
            return
        draft.put("type", types if len(types) > 1 else types[0])

    def write_intersection(self, draft: Draft, position: Zod3Position) -> None:
        members: list[Draft] = []
        for side in self._each(draft.schema, position, "allOf"):
            if "allOf" in side and side.get("type") != "string":
                members += side["allOf"]
                continue
            if side.get("additionalProperties") is False:
                del side["additionalProperties"]
            members.append(side)
        draft.put("allOf", members)

    def write_pipe(self, draft: Draft, position: Zod3Position) -> None:
        ends = enumerate((draft.schema.inner, *draft.schema.parts))
        draft.put(
            "allOf", [self.visit(end, position.under("allOf", str(index))) for index, end in ends]
        )

    def write_lazy(self, draft: Draft, position: Zod3Position) -> None:
        # The real getter runs at each visit, so the schemas in its text are new each time.
        outer, self._getter = self._getter, draft.schema.getter_span
        for schema in self._made_by.pop(self._getter, ()):
            self._seen.pop(schema, None)
        draft.copy_from(self.visit(draft.schema.target(), position))
        self._getter = outer

    def _each(self, schema: ZodType, position: Zod3Position, keyword: str) -> list[Draft]:
        parts = enumerate(schema.parts)
        return [self.visit(part, position.under(keyword, str(index))) for index, part in parts]


def is_bare_primitive(schema: ZodType) -> bool:
    return schema.kind in PRIMITIVES and not schema.checks


def _is_within(link: External, text: Span) -> bool:
    span = link.span
    return span.source is text.source and text.start <= span.start and span.end <= text.end
