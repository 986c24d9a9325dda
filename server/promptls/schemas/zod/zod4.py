"""What Zod 4's own `toJSONSchema` writes.

It works in three steps. Each schema writes its own keywords; those that recur, or are to be shared,
move to the definitions; then each wrapper inherits the keywords of what it wraps.
"""

from collections.abc import Callable
from typing import NamedTuple

from promptls.languages.javascript.values import External
from promptls.model.values import Json, pointer_text
from promptls.schemas.zod import patterns
from promptls.schemas.zod.conversion import Conversion
from promptls.schemas.zod.drafts import Draft, Properties, put_fields
from promptls.schemas.zod.keywords import RANGES, put_all, put_choices, put_number, put_sizes
from promptls.schemas.zod.messages import UNMODELLED_KEYS, lost_flags, without_json_form
from promptls.schemas.zod.optionality import is_optional_in_zod_4
from promptls.schemas.zod.tree import TRANSPARENT, Check, ZodType, input_side, reachable
from promptls.schemas.zod.zod4_simplification import compact_union, fold_intersection

_SCALARS = ("string", "number")
# Zod drops a repeated pattern only if it is the same object. These are compiled anew each time.
_RECOMPILED_FORMATS = ("uuid", "uuidv4", "uuidv6", "uuidv7", "datetime", "time", "emoji")
_FORMAT_NAMES = {"startsWith": "starts_with", "endsWith": "ends_with", "includes": "includes"}


class Zod4Options(NamedTuple):
    is_draft_7: bool = False
    # Whether it describes the data before parsing, rather than after.
    is_input: bool = False
    shares_reused: bool = False
    # Whether what JSON cannot hold becomes `{}`, rather than an exception.
    is_lenient: bool = False
    # Whether a discriminated union is `anyOf` and not `oneOf`. OpenAI's helpers ask for that.
    discriminates_by_any_of: bool = False
    # Whether a union of plain types becomes a list of types. An `override` can prevent that.
    compacts_unions: bool = True


class _Visited:
    __slots__ = (
        "at_use",
        "body",
        "count",
        "has_inherited",
        "is_cyclic",
        "is_in_progress",
        "wrapped",
    )

    def __init__(self, draft: Draft) -> None:
        # `at_use` is what appears wherever the schema is used. It is the body itself, unless that
        # moves to the definitions. It then becomes a `$ref`.
        self.at_use = self.body = draft
        self.wrapped: ZodType | None = None
        self.count = 1
        self.is_in_progress = True
        self.is_cyclic = self.has_inherited = False


class Zod4Conversion(Conversion):
    major = 4

    def __init__(self, options: Zod4Options) -> None:
        super().__init__()
        self._options = options
        self._visited: dict[ZodType, _Visited] = {}
        self._intersections: list[list[Draft]] = []
        self._definitions_keyword = "definitions" if options.is_draft_7 else "$defs"

    def convert_other_version(self, argument: ZodType) -> Draft:
        self.throws(argument, "on a Zod 3 schema. Import `z` from `zod/v4`")
        return self.draft(argument)

    def convert(self, root: ZodType) -> Draft:
        result = self.draft(root)
        self._visit(root)
        definitions = self._extract_definitions(root)
        for schema in self._visited:
            self._inherit_keywords(schema)
        if root.version >= (4, 5):
            self._simplify()
        dialect = "draft-07/schema#" if self._options.is_draft_7 else "draft/2020-12/schema"
        scheme = "http" if self._options.is_draft_7 else "https"
        result.put("$schema", f"{scheme}://json-schema.org/{dialect}")
        entry = self._visited[root]
        result.copy_from(entry.at_use if "id" in root.metadata else entry.body)
        for name, definition in definitions.items():
            if definition.get("id") == name:
                del definition["id"]
        if definitions:
            result.put(self._definitions_keyword, Properties(definitions))
        return result

    def _visit(self, schema: ZodType) -> Draft:
        if entry := self._visited.get(schema):
            entry.count += 1
            entry.is_cyclic |= entry.is_in_progress
            return entry.at_use
        draft = self.draft(schema)
        entry = self._visited[schema] = _Visited(draft)
        if write := _BY_KIND.get(schema.kind):
            write(self, draft)
        elif schema.kind in TRANSPARENT or schema.kind in ("pipe", "lazy", "promise"):
            entry.wrapped = self._wrapper(draft)
        elif schema.kind not in ("any", "unknown", "opaque") and not self._options.is_lenient:
            self.throws(schema, without_json_form(schema), schema.call)
        if schema.parent and self._may_become_definition(schema.parent):
            self._visit(schema.parent)
        draft.put_metadata()
        if (
            self._options.is_input
            and draft.keys() & {"default", "examples"}
            and _transforms(schema)
        ):
            draft.pop("examples", None)
            if schema.kind != "prefault":
                draft.pop("default", None)
        entry.is_in_progress = False
        return draft

    def _may_become_definition(self, parent: ZodType) -> bool:
        if self._options.shares_reused or parent.kind not in _SCALARS:
            return True
        return "id" in parent.metadata or (
            parent.parent is not None and self._may_become_definition(parent.parent)
        )

    def _wrapper(self, draft: Draft) -> ZodType:
        schema, is_input = draft.schema, self._options.is_input
        if schema.kind == "pipe":
            wrapped = input_side(schema) if is_input else schema.parts[0]
        else:
            wrapped = schema.target() if schema.kind == "lazy" else schema.inner
        self._visit(wrapped)
        if schema.kind in ("default", "catch") or (schema.kind == "prefault" and is_input):
            draft.put("default", schema.value)
        if schema.kind == "readonly":
            draft.put("readOnly", True)
        return wrapped

    def _string(self, draft: Draft) -> None:
        schema = draft.schema
        put_sizes(draft.put("type", "string"), "Length")
        pattern_checks = [check for check in schema.checks if check.name in _PATTERN_CHECKS]
        if not pattern_checks:
            return
        is_lax = any(map(patterns.is_beyond_standard, pattern_checks))
        if (name := _format_name(pattern_checks[-1])) and name != "time" and not is_lax:
            draft.put("format", name, pattern_checks[-1].call)
        found: dict[object, tuple[Json, External]] = {}
        for check in pattern_checks:
            if check.name == "format" and check.value in ("base64", "base64url"):
                draft.put("contentEncoding", check.value, check.call)
            if lost := lost_flags(check):
                self.loses(schema, lost, check.call)
            if pattern := _pattern(check, schema):
                is_constant = check.name == "format" and check.value not in _RECOMPILED_FORMATS
                found[pattern if is_constant else check.call] = pattern, check.call
        put_all(draft, "pattern", list(found.values()))
        if self._options.is_draft_7:
            for branch in draft.get("allOf", ()):
                branch.put("type", "string")

    def _array(self, draft: Draft) -> None:
        put_sizes(draft, "Items")
        draft.put("type", "array").put("items", self._visit(draft.schema.inner))

    def _tuple(self, draft: Draft) -> None:
        schema = draft.schema
        is_draft_7 = self._options.is_draft_7
        listed, others = ("items", "additionalItems") if is_draft_7 else ("prefixItems", "items")
        draft.put("type", "array").put(listed, [self._visit(item) for item in schema.parts])
        draft.put(others, self._visit(schema.rest) if schema.rest else False)
        needed = len(schema.parts)
        while needed and self._is_optional(schema.parts[needed - 1]):
            needed -= 1
        if needed:
            draft.put("minItems", needed)
        if not schema.rest:
            draft.put("maxItems", len(schema.parts))

    def _object(self, draft: Draft) -> None:
        schema = draft.schema
        fields = schema.fields()
        drafts = {name: self._visit(field) for name, field in fields.items()}
        put_fields(draft, drafts, [name for name in fields if not self._is_optional(fields[name])])
        if schema.rest and schema.rest.kind != "never":
            draft.put("additionalProperties", self._visit(schema.rest), schema.variant_call)
        elif schema.rest or not self._options.is_input:
            draft.put("additionalProperties", False, schema.variant_call)

    def _record(self, draft: Draft) -> None:
        schema = draft.schema
        key = schema.parts[0]
        names = self._visit(key)
        listed = _listed_keys(key)
        if key.kind == "number" and not key.checks and not key.metadata:
            names = self.draft(key).put("type", "string").put("pattern", r"^-?\d+(?:\.\d+)?$")
        elif listed is None and key.kind != "string":
            self.give_up(draft, UNMODELLED_KEYS)
        draft.put("type", "object").put("propertyNames", names)
        draft.put("additionalProperties", self._visit(schema.inner))
        is_omittable = self._options.is_input and self._is_optional(schema.inner)
        if listed and schema.variant != "partial" and not is_omittable:
            draft.put("required", listed)

    def _union(self, draft: Draft) -> None:
        schema = draft.schema
        is_exclusive = schema.variant == "exclusive" or (
            schema.variant == "discriminated"
            and (schema.version >= (4, 1, 13) and not self._options.discriminates_by_any_of)
        )
        draft.put("oneOf" if is_exclusive else "anyOf", list(map(self._visit, schema.parts)))

    def _nullable(self, draft: Draft) -> None:
        null = self.draft(draft.schema).put("type", "null")
        draft.put("anyOf", [self._visit(draft.schema.inner), null])

    def _intersection(self, draft: Draft) -> None:
        members: list[Draft] = []
        for side in map(self._visit, draft.schema.parts):
            members += side["allOf"] if side.holds_only("allOf") else [side]
        self.count_schemas(len(members))
        draft.put("allOf", members)
        self._intersections.append(members)

    def _is_optional(self, field: ZodType) -> bool:
        return field.kind not in _SCALARS and is_optional_in_zod_4(field, self._options.is_input)

    def _extract_definitions(self, root: ZodType) -> dict[str, Draft]:
        """Leaves a reference in the place of each schema that becomes a definition."""
        definitions: dict[str, Draft] = {}
        unnamed = 0
        for schema, entry in self._visited.items():
            given_id = schema.metadata.get("id")
            is_shared = entry.count > 1 and self._options.shares_reused
            if (
                not (given_id or is_shared or entry.is_cyclic or schema is root)
                or "$ref" in entry.at_use
            ):
                continue
            entry.body = self.draft(schema).copy_from(entry.at_use)
            reference = "#"
            if given_id or schema is not root:
                name = given_id.value if given_id else f"__schema{unnamed}"
                unnamed += not given_id
                if name in definitions:
                    self.throws(schema, "on two schemas with one `id`. Rename one", schema.link)
                definitions[name] = entry.body
                reference += pointer_text((self._definitions_keyword, name))
            entry.at_use.clear()
            entry.at_use.put("$ref", reference, schema.link).unknown = None
        return definitions

    def _inherit_keywords(self, schema: ZodType) -> None:
        entry = self._visited[schema]
        if entry.has_inherited:
            return
        entry.has_inherited = True
        body = entry.body
        parent = schema.parent if schema.parent in self._visited else None
        if base := entry.wrapped or parent:
            self._inherit_keywords(base)
            self._inherit(body, self._visited[base], is_copy=base is parent)
        if entry.wrapped and parent:
            self._inherit_keywords(parent)
            if "$ref" in (original := self._visited[parent]).at_use:
                body.put("$ref", original.at_use["$ref"], schema.link)
                _drop_what_is_defined(body, original)

    def _inherit(self, body: Draft, base: _Visited, is_copy: bool) -> None:
        own = set(body)
        if "$ref" in base.at_use and self._options.is_draft_7:
            if "allOf" not in body:
                body.put("allOf", [], body.schema.link)
            body["allOf"].append(base.at_use)
        else:
            body.unknown = body.unknown or base.at_use.unknown
            for keyword, value in base.at_use.items():
                if keyword not in own and (not is_copy or keyword in ("$ref", "allOf")):
                    body.put(keyword, value, base.at_use.causes[keyword])
        if "$ref" in base.at_use:
            _drop_what_is_defined(body, base)

    def _simplify(self) -> None:
        holders: dict[int, list[Draft]] = {}
        for entry in self._visited.values():
            if self._options.compacts_unions:
                compact_union(entry.body)
            if "allOf" in entry.body:
                holders.setdefault(id(entry.body["allOf"]), []).append(entry.body)
        for members in self._intersections:
            for holder in holders.get(id(members), ()):
                fold_intersection(holder, self)


def _drop_what_is_defined(body: Draft, target: _Visited) -> None:
    if target.body is not target.at_use:
        for keyword in body.keys() & target.body.keys() - {"$ref", "allOf"}:
            if body[keyword] == target.body[keyword]:
                del body[keyword]


def _format_name(check: Check) -> str | None:
    if check.name != "format":
        return _FORMAT_NAMES.get(check.name)
    return patterns.STANDARD_FORMATS.get(check.value) or str(check.value)


def _pattern(check: Check, schema: ZodType) -> Json:
    if check.name == "format":
        return patterns.zod_4_pattern(check, schema.version)
    if check.name == "regex":
        return check.value
    return patterns.affix_pattern(check, patterns.SYNTAX_CHARACTERS, filler=".*")


def _listed_keys(key: ZodType) -> list[str] | None:
    """The keys of a record, if they are some strings."""
    options = key.parts if key.kind == "union" else (key,)
    values = [value for option in options for value in option.values() or [None]]
    return list(dict.fromkeys(values)) if all(type(value) is str for value in values) else None


def _transforms(start: ZodType) -> bool:
    """Whether parsing may change any part of the data."""

    def children(schema: ZodType) -> list[ZodType]:
        rest = [schema.rest] if schema.rest and schema.kind == "tuple" else []
        return schema.children() + rest

    return any(e.kind == "conversion" or e.variant == "codec" for e in reachable(start, children))


_PATTERN_CHECKS = ("format", "regex", *_FORMAT_NAMES)
_BY_KIND: dict[str, Callable[[Zod4Conversion, Draft], object]] = {
    "string": Zod4Conversion._string,
    "number": lambda _, draft: put_number(draft, RANGES),
    "never": lambda _, draft: draft.put("not", {}),
    **dict.fromkeys(("boolean", "null"), lambda _, draft: draft.put("type", draft.schema.kind)),
    **dict.fromkeys(("enum", "literal"), lambda _, draft: put_choices(draft)),
    "array": Zod4Conversion._array,
    "tuple": Zod4Conversion._tuple,
    "object": Zod4Conversion._object,
    "record": Zod4Conversion._record,
    "union": Zod4Conversion._union,
    "nullable": Zod4Conversion._nullable,
    "intersection": Zod4Conversion._intersection,
}
