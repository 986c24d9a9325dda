"""The JSON Schema that the author of a Zod schema means, which is what promptls itself sends.

It describes the input of `parse`. Where two spellings mean the same, it uses the one that strict
providers accept.
"""

from collections.abc import Callable

from promptls.languages.javascript.values import External, Slot
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.schemas.zod import patterns
from promptls.schemas.zod.conversion import Conversion
from promptls.schemas.zod.drafts import Draft, Properties, put_fields
from promptls.schemas.zod.keywords import put_all, put_choices, put_number, put_sizes
from promptls.schemas.zod.optionality import optional_by
from promptls.schemas.zod.tree import TRANSPARENT, Check, ZodType, input_side
from promptls.text.wording import code

_ANYTHING = ("any", "unknown", "custom", "conversion", "opaque")
_NOTHING = ("never", "undefined", "void")


def meaning(schema: ZodType, slot: Slot) -> Traced:
    return _Meaning().run(schema, slot).schema


class _Meaning(Conversion):
    def __init__(self) -> None:
        super().__init__()
        self._done: dict[ZodType, Draft] = {}
        # The schemas that are being converted. One that is met again meanwhile gets a `$ref`.
        self._in_progress: dict[ZodType, str | None] = {}
        self._definitions: dict[str, Draft] = {}

    def convert(self, root: ZodType) -> Draft:
        while root.kind == "lazy" and not root.metadata:
            self.count_schemas(1)  # The chain of lazy schemas may have no end.
            root = root.target()
        self._in_progress[root] = "#"
        draft = self._body(root)
        if self._definitions:
            draft.put("$defs", Properties(self._definitions))
        return draft

    def _visit(self, schema: ZodType) -> Draft:
        done = self._done.get(schema)
        if done is not None:
            return done
        if schema.kind == "lazy" and not schema.metadata:
            return self._visit(schema.target())
        if schema in self._in_progress:
            reference = self._in_progress[schema] = self._in_progress[
                schema
            ] or self._reserve_definition(schema)
            return self.draft(schema).put("$ref", reference)
        self._in_progress[schema] = None
        draft = self._body(schema)
        if defined_at := self._in_progress.pop(schema):
            self._definitions[defined_at.removeprefix("#/$defs/")] = draft
            draft = self.draft(schema).put("$ref", defined_at)
        self._done[schema] = draft
        return draft

    def _reserve_definition(self, schema: ZodType) -> str:
        given_id = schema.metadata.get("id")
        given = str(given_id.value) if given_id else ""
        name = given if given.isascii() and given.isidentifier() else ""
        count = len(self._definitions)
        while not name or name in self._definitions:
            count += 1
            name = f"Recursive{count}"
        self._definitions[name] = self.draft(schema)
        return f"#/$defs/{name}"

    def _body(self, schema: ZodType) -> Draft:
        draft = self.draft(schema)
        if convert := _BY_KIND.get(schema.kind):
            convert(self, draft)
        elif schema.kind in TRANSPARENT:
            draft.copy_from(self._visit(schema.inner))
            if schema.kind in ("default", "prefault"):
                draft.put("default", schema.value)
        elif schema.kind in _NOTHING:
            draft.put("not", {})
        elif schema.kind not in _ANYTHING:
            draft.unknown = Unknown(f"JSON cannot hold what {code(f'z.{schema.kind}()')} takes")
        if schema.metadata:
            draft.put_metadata().pop("id", None)
        if "$ref" in draft and len(draft) > 1:  # Providers refuse keywords beside a reference.
            reference = self.draft(schema).put("$ref", draft.pop("$ref"), draft.causes["$ref"])
            draft.put("anyOf", [reference])
        return draft

    def _string(self, draft: Draft) -> None:
        draft.put("type", "string")
        if not draft.schema.checks:
            return
        put_sizes(draft, "Length")
        found: list[tuple[Json, External]] = []
        for check in draft.schema.checks:
            if names := patterns.standard_format_names(check):
                put_all(draft, "format", [(name, check.call) for name in names], "anyOf")
            elif pattern := _pattern(check, draft.schema):
                found.append((pattern, check.call))
            elif check.name == "format":  # Only a live schema has formats that are not known here.
                draft.put("format", check.value, check.call)
        put_all(draft, "pattern", found)

    def _list(self, draft: Draft) -> None:
        draft.put("type", "array").put("items", self._visit(draft.schema.inner))
        if draft.schema.kind == "set":
            draft.put("uniqueItems", True)
        put_sizes(draft, "Items")

    def _tuple(self, draft: Draft) -> None:
        schema = draft.schema
        draft.put("type", "array")
        if schema.parts:
            draft.put("prefixItems", [self._visit(item) for item in schema.parts])
        needed = len(schema.parts)
        while needed and schema.major == 4 and optional_by(schema.parts[needed - 1]):
            needed -= 1
        draft.put("minItems", needed)
        if schema.rest:
            draft.put("items", self._visit(schema.rest))
        else:
            draft.put("maxItems", len(schema.parts))

    def _object(self, draft: Draft) -> None:
        schema = draft.schema
        fields = schema.fields()
        required = [name for name, field in fields.items() if not optional_by(field)]
        put_fields(draft, {name: self._visit(field) for name, field in fields.items()}, required)
        others: Json = schema.variant == "passthrough"
        if schema.rest and schema.rest.kind != "never":
            others = self._visit(schema.rest)
            others = others if others or others.unknown else True
        draft.put("additionalProperties", others, schema.variant_call)

    def _record(self, draft: Draft) -> None:
        schema = draft.schema
        key, value = self._visit(schema.parts[0]), self._visit(schema.inner)
        names: Json = key.get("enum", [key["const"]] if "const" in key else [None])
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            is_partial = schema.variant == "partial" or optional_by(schema.inner)
            put_fields(draft, dict.fromkeys(names, value), [] if is_partial else names)
            draft.put("additionalProperties", False)
            return
        draft.put("type", "object")
        if key.get("type") in ("number", "integer"):
            fraction = r"(\.\d+)?" if key["type"] == "number" else ""
            key = self.draft(key.schema).put("type", "string").put("pattern", rf"^-?\d+{fraction}$")
        if key.unknown or key.keys() - {"type", "description"}:
            draft.put("propertyNames", key)
        draft.put("additionalProperties", value)

    def _nullable(self, draft: Draft) -> None:
        inner = self._visit(draft.schema.inner)
        bare = self.draft(inner.schema).copy_from(inner, but=("description",))
        self._put_union(draft, [bare, self.draft(draft.schema).put("type", "null")])
        if "description" in inner:
            draft.put("description", inner["description"], inner.causes["description"])

    def _union(self, draft: Draft) -> None:
        branches = [self._visit(option) for option in draft.schema.parts]
        if draft.schema.variant == "exclusive":
            draft.put("oneOf", branches)
        else:
            self._put_union(draft, branches)

    def _put_union(self, draft: Draft, branches: list[Draft]) -> None:
        kept: list[Draft] = []
        for branch in branches:
            for option in branch["anyOf"] if branch.holds_only("anyOf") else [branch]:
                is_repeated_null = option == {"type": "null"} and option in kept
                if option != {"not": {}} and not is_repeated_null:
                    kept.append(option)
        self.count_schemas(len(kept))
        if not kept:
            draft.put("not", {})
        elif len(kept) == 1:
            draft.copy_from(kept[0])
        else:
            draft.put("anyOf", kept)

    def _intersection(self, draft: Draft) -> None:
        left, right = map(self._visit, draft.schema.parts)
        draft.copy_from(self._intersect(draft.schema, left, right))

    def _intersect(self, schema: ZodType, left: Draft, right: Draft) -> Draft:
        """Closed objects refuse each other's keys under `allOf`, so they are merged instead."""
        draft = self.draft(schema)
        sides = [self._definition(left), self._definition(right)]
        draft.unknown = left.unknown or right.unknown
        for index, side in enumerate(sides):
            if "anyOf" in side and "type" not in side:
                pairs = [(*sides[:index], each, *sides[index + 1 :]) for each in side["anyOf"]]
                self._put_union(draft, [self._intersect(schema, *pair) for pair in pairs])
                return draft
        if any("$ref" in side for side in sides):
            draft.unknown = Unknown("it is an intersection with a schema that holds it")
        if all(side.get("type") == "object" for side in sides):
            return self._merged(draft, *sides)
        return draft.put("allOf", [left, right])

    def _definition(self, draft: Draft) -> Draft:
        reference = draft.get("$ref")
        name = reference.removeprefix("#/$defs/") if isinstance(reference, str) else ""
        return self._definitions.get(name) or draft

    def _merged(self, draft: Draft, left: Draft, right: Draft) -> Draft:
        first, second = (side.get("properties", Properties({})) for side in (left, right))
        fields = {**first, **second}
        for name in first:
            if name in second and not self.are_alike(first[name], second[name]):
                fields[name] = self._intersect(draft.schema, first[name], second[name])
        draft.copy_from(right).copy_from(left)
        slots = {**first.slots, **second.slots}
        draft.put(
            "properties", Properties(fields, slots, first.unknown_fields or second.unknown_fields)
        )
        if required := dict.fromkeys([*left.get("required", ()), *right.get("required", ())]):
            draft.put("required", list(required))
        if left.get("additionalProperties") is False and "additionalProperties" in right:
            cause = right.causes["additionalProperties"]
            draft.put("additionalProperties", right["additionalProperties"], cause)
        return draft

    def _pipe(self, draft: Draft) -> None:
        pipe = draft.schema
        start, end = pipe.inner, pipe.parts[0]
        draft.copy_from(self._visit(input_side(pipe)))
        # If the pipe does not change the data, the constraints of its output apply to its input
        # too.
        is_same_scalar = start.kind == end.kind and start.kind in ("string", "number")
        if pipe.variant != "codec" and (is_same_scalar or start.kind in ("any", "unknown")):
            draft.copy_from(self._visit(end))


def _pattern(check: Check, schema: ZodType) -> Json:
    if check.name == "regex":
        flags = patterns.meaningful_flags(check)
        return f"(?{flags}:{check.value})" if flags else check.value
    if check.name in ("startsWith", "endsWith", "includes"):
        return patterns.affix_pattern(check, patterns.SYNTAX_CHARACTERS)
    return patterns.meant_pattern(check, schema.major) if check.name == "format" else None


_BY_KIND: dict[str, Callable[[_Meaning, Draft], object]] = {
    "string": _Meaning._string,
    "number": lambda _, draft: put_number(draft, ("int32", "uint32")),
    "bigint": lambda _, draft: draft.put("type", "integer"),
    "date": lambda _, draft: draft.put("type", "string").put("format", "date-time"),
    **dict.fromkeys(("boolean", "null"), lambda _, draft: draft.put("type", draft.schema.kind)),
    **dict.fromkeys(("enum", "literal"), lambda _, draft: put_choices(draft)),
    **dict.fromkeys(("array", "set"), _Meaning._list),
    "tuple": _Meaning._tuple,
    "object": _Meaning._object,
    "record": _Meaning._record,
    "nullable": _Meaning._nullable,
    "union": _Meaning._union,
    "intersection": _Meaning._intersection,
    "pipe": _Meaning._pipe,
    "lazy": lambda self, draft: draft.copy_from(self._visit(draft.schema.target())),
}
