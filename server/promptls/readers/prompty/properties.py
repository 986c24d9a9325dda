"""Prompty v2's properties as JSON Schema, the way that its runtime sends them."""

from collections.abc import Iterator

from promptls.model.finding import Anchor, Finding, Severity
from promptls.model.intents import Fix, RenameKey, ReplaceValue
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Unknown
from promptls.providers.profiles.keywords import CONSTRAINTS
from promptls.readers.reading_builder import ReadingBuilder, non_null
from promptls.text.wording import closest, code, listed

PROPERTY_KINDS = ("string", "integer", "float", "number", "boolean", "array", "object", "union")
_KEYS = ("name", "kind", "description", "required", "nullable", "enumValues")
_KEYS_OF_KIND = {"array": ("items",), "object": ("properties",), "union": ("anyOf", "oneOf")}
_PYTHON_TYPE_NAMES = {"str": "string", "int": "integer", "bool": "boolean", "list": "array"}


def named_entries(collection: Traced | None) -> Iterator[tuple[Traced, Traced]]:
    """Each name and its entry, from a mapping or from a list of entries that hold their names."""
    for key, entry in collection.members().items() if collection else ():
        yield entry.get("name") or entry.derived(key), entry
    for entry in collection.items() if collection else ():
        yield entry.get("name") or entry.derived(""), entry


def property_kind(entry: Traced, builder: ReadingBuilder) -> Traced | None:
    """The property's `kind`, or else the `type` that was written in its place."""
    if kind := non_null(entry, "kind"):
        return kind
    if kind := non_null(entry, "type"):
        message = "Prompty v2 throws on a property with no `kind`. Write `kind` in place of `type`"
        fix = Fix("Rename to `kind`", RenameKey("kind"), is_safe=True)
        builder.error(kind, "helper-throws", message, Anchor.KEY, fix)
    else:
        message = "Prompty v2 throws on a property with no `kind`. Add one, such as `kind: string`"
        builder.error(entry, "helper-throws", message, Anchor.KEY)
    return kind


class PropertyConverter:
    """A faulty property is converted as a string, so that no rule reports it again."""

    def __init__(self, builder: ReadingBuilder, provider: str | None, is_strict: bool) -> None:
        self._builder = builder
        self._is_strict = is_strict
        self._is_for_openai = provider != "anthropic"

    def object(self, holder: Traced, collection: Traced | None, is_closed: bool = True) -> Traced:
        properties: dict[str, Traced] = {}
        required: dict[str, None] = {}
        requires_all = self._is_strict and self._is_for_openai
        if collection and not isinstance(collection.value, dict | list | Unknown):
            message = f"{code(str(collection.step))} must be a list of properties"
            self._builder.error(collection, "invalid-option", message)
        for written_name, entry in named_entries(collection):
            name = str(written_name.value)
            if name in properties:
                message = f"The property {code(name)} is given twice"
                self._builder.error(written_name, "duplicate-key", message)
            elif not name and isinstance(entry.value, dict):
                self._builder.error(entry, "missing-name", "This property needs a `name`")
            is_required = isinstance(entry.value, dict) and bool(entry.value.get("required"))
            properties[name] = self._property(entry, requires_all and not is_required)
            if requires_all or is_required:
                required[name] = None
        if collection and isinstance(collection.value, Unknown):
            return collection
        schema: JsonObject = {"type": "object", "properties": properties}
        schema |= {"required": list(required)} if required else {}
        return holder.derived(schema | ({"additionalProperties": False} if is_closed else {}))

    def _property(self, entry: Traced, is_optional: bool = False) -> Traced:
        if isinstance(entry.value, Unknown):
            return entry
        if isinstance(entry.value, dict):
            kind = self._kind(entry)
        else:
            # In a mapping, the runtime throws. Elsewhere the value is an example, and has a type.
            is_named = (
                entry.parent and isinstance(entry.parent.value, dict) and entry.step != "items"
            )
            kind = (
                None
                if is_named and not property_kind(entry, self._builder)
                else _kind_like(entry.value)
            )
        schema = self._of_kind(entry, kind or "string")
        changes: JsonObject = {}
        for key, keyword in (("description", "description"), ("enumValues", "enum")):
            if (member := entry.get(key)) and member.value:
                changes[keyword] = member
        if not isinstance(schema.value, dict):
            return schema
        is_nullable = is_optional or ((nullable := entry.get("nullable")) and nullable.value)
        schema = schema.changed(changes)
        return _with_null(schema) if is_nullable else schema

    def _kind(self, entry: Traced) -> str | None:
        written = property_kind(entry, self._builder)
        kind = str(written.value) if written else ""
        keys = _KEYS + _KEYS_OF_KIND.get(kind, ())
        self._builder.complete_keys_with(entry, keys)
        if written is None or isinstance(written.value, Unknown):
            return None
        self._builder.complete_value_with(written, PROPERTY_KINDS)
        if kind not in PROPERTY_KINDS:
            self._unknown_kind(written)
            return None
        for key in entry.value.keys() - {*keys, "type"}:
            self._check_unsent(entry[key], key, keys)
        if isinstance(entry.value.get("required"), list):
            message = "`required` takes `true` or `false` in Prompty. Put it on each property"
            self._builder.warn(entry["required"], "meaning-lost", message)
        return kind

    def _of_kind(self, entry: Traced, kind: str) -> Traced:
        if kind == "object":
            properties = non_null(entry, "properties")
            if not properties or not properties.value:
                message = "Prompty closes this object and it has no `properties`, so it stays empty"
                self._builder.warn(entry.get("kind") or entry, "meaning-lost", message)
            return self.object(entry, properties)
        if kind == "array":
            if items := non_null(entry, "items"):
                return entry.derived({"type": "array", "items": self._property(items)})
            message = "Prompty v2 throws on an array with no `items`. Add `items: {kind: string}`"
            self._builder.error(entry.get("kind") or entry, "helper-throws", message)
            return entry.derived({"type": "array", "items": {"type": "string"}})
        if kind == "union":
            return self._union(entry)
        return entry.derived({"type": "number" if kind == "float" else kind})

    def _union(self, entry: Traced) -> Traced:
        keys = [key for key in _KEYS_OF_KIND["union"] if entry.value.get(key)]
        if len(keys) != 1:
            message = "Prompty throws unless a union lists its branches under `anyOf` alone"
            self._builder.error(entry.get("kind") or entry, "helper-throws", message)
            return entry.derived({"type": "string"})
        keyword, branches = keys[0], entry[keys[0]]
        if keyword == "oneOf" and self._is_for_openai:
            keyword, fix = "anyOf", Fix("Rename to `anyOf`", RenameKey("anyOf"), is_safe=False)
            message = "Prompty throws on `oneOf` for OpenAI and Azure. Write `anyOf`"
            self._builder.error(branches, "helper-throws", message, Anchor.KEY, fix)
        return entry.derived(
            {keyword: [self._property(each) for _, each in named_entries(branches)]}
        )

    def _unknown_kind(self, written: Traced) -> None:
        kind = str(written.value)
        meant = _PYTHON_TYPE_NAMES.get(kind) or closest(kind, PROPERTY_KINDS)
        advice = f"Did you mean {code(meant)}?" if meant else f"Use {listed(PROPERTY_KINDS, 'or')}"
        message = f"Prompty sends the unknown kind {code(kind)} with no type. {advice}"
        fix = Fix(f"Change to {code(meant)}", ReplaceValue(meant), is_safe=False) if meant else None
        severity = Severity.ERROR if self._is_strict else Severity.WARNING
        self._builder.found.append(Finding.on(written, "invalid-type", severity, message, fix=fix))

    def _check_unsent(self, member: Traced, key: str, keys: tuple[str, ...]) -> None:
        meant = "enumValues" if key == "enum" else None
        if not meant and (key in CONSTRAINTS or key in ("items", "properties", "anyOf", "oneOf")):
            message = f"Prompty never sends {code(key)} here. Say it in the `description`"
            self._builder.warn(member, "meaning-lost", message)
        elif meant := meant or (None if key in ("default", "example") else closest(key, keys)):
            fix = Fix(f"Rename to {code(meant)}", RenameKey(meant), is_safe=False)
            message = f"Prompty ignores {code(key)}. Did you mean {code(meant)}?"
            self._builder.warn(member, "misspelt-keyword", message, fix)


def _kind_like(example: Json) -> str:
    return {bool: "boolean", int: "integer", float: "float"}.get(type(example), "string")


def _with_null(schema: Traced) -> Traced:
    changes: JsonObject = {}
    if "type" in schema.value:
        changes["type"] = [schema.value["type"], "null"]
    for keyword, null in (("anyOf", {"type": "null"}), ("oneOf", {"type": "null"}), ("enum", None)):
        members = schema.get(keyword)
        if members and isinstance(members.value, list) and null not in members.value:
            changes[keyword] = members.rebuilt([*members.items(), null])
    return schema.changed(changes)
