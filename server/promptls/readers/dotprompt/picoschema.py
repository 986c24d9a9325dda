"""Picoschema as JSON Schema, the way that `dotpromptz` converts it."""

import re

from promptls.model.finding import Anchor
from promptls.model.intents import Fix, ReplaceValue
from promptls.model.origin import Notation, Origin
from promptls.model.schema import walk
from promptls.model.traced import Traced
from promptls.model.values import IrregularObject, Json, JsonObject, Unknown
from promptls.providers.profiles.keywords import KEYWORDS
from promptls.readers.reading_builder import ReadingBuilder
from promptls.text.files import Loader
from promptls.text.source import Span
from promptls.text.wording import closest, code, listed

SCALARS = ("string", "number", "integer", "boolean", "null", "any")
CONTAINERS = ("array", "object", "enum")
_WILDCARD = "(*)"
_PYTHON_TYPE_NAMES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean"}
_RULE = "invalid-picoschema"


def to_json_schema(
    written: Traced | None, builder: ReadingBuilder, loader: Loader
) -> Traced | None:
    if written is None or not written.value:
        return None
    if not isinstance(written.value, dict):
        return _Converter(builder, loader, written).schema(written)
    if written.value.get("type") in (*SCALARS, "object", "array"):
        if any(_is_field(key, each) for key, each in written.value.items()):
            _warn_not_picoschema(written["type"], builder)
        return written
    if isinstance(written.value.get("properties"), dict):
        return written.changed({"type": "object"})
    return _Converter(builder, loader, written).schema(written)


def _is_field(key: str, value: Json) -> bool:
    is_scalar = isinstance(value, str) and _split_description(value)[0] in SCALARS
    return key not in KEYWORDS and (is_scalar or key.endswith(("?", ")")))


def _warn_not_picoschema(field: Traced, builder: ReadingBuilder) -> None:
    message = (
        "A field named `type` makes Dotprompt read all of this as JSON Schema, so the other fields"
        " are lost. Give it a description, as in `type: string, the kind of thing`"
    )
    builder.warn(field, "meaning-lost", message)


class _Converter:
    """A faulty field is converted as a string, so that no rule reports it again."""

    def __init__(self, builder: ReadingBuilder, loader: Loader, root: Traced) -> None:
        self._builder = builder
        self._loader = loader
        self._root = root

    def schema(self, written: Traced) -> Traced:
        if isinstance(written.value, dict):
            return self._object(written)
        if isinstance(written.value, str):
            self._builder.complete_value_with(written, SCALARS)
            return self._scalar(written)
        advice = "Write a type such as `string`, or fields below it"
        if isinstance(written.value, list):
            advice = "For choices write `name(enum): [a, b]`, and for a list `name(array): string`"
        elif written.value is None and written.origin.span.text:
            advice = 'Write `"null"`, with its quotes'
        anchor = Anchor.VALUE if written.origin.span.text else Anchor.KEY
        self._builder.error(written, _RULE, f"Picoschema needs a type here. {advice}", anchor)
        return written.derived({"type": "string"})

    def _scalar(self, written: Traced) -> Traced:
        name, description = _split_description(written.value)
        if name not in SCALARS and not self._is_mistake(name, written):
            return self._registered(name, description, written)
        schema = {} if name == "any" else {"type": name if name in SCALARS else "string"}
        return written.derived(schema | ({"description": description} if description else {}))

    def _registered(self, name: str, description: str | None, written: Traced) -> Traced:
        from promptls.readers.dotprompt.registered import registrations  # It loads a parser.

        found = registrations(name, self._loader)
        if not found:
            reason = "is a schema that is registered in code, but no `defineSchema` names it"
        elif any(each.schema.value != found[0].schema.value for each in found[1:]):
            reason = "is registered in code several times, with different schemas"
        elif written is not self._root and any("$ref" in e for _, e in walk(found[0].schema.value)):
            reason = "has references, which lead elsewhere once it is part of another schema"
        else:
            self._builder.found += found[0].findings
            schema = found[0].schema
            is_described = description and isinstance(schema.value, dict)
            return (
                schema.changed({"description": written.derived(description)})
                if is_described
                else schema
            )
        return written.derived(Unknown(f"{code(name)} {reason}"))

    def _is_mistake(self, name: str, written: Traced) -> bool:
        """Any word could name a registered schema, but nobody would give one these names."""
        meant = name.lower() if name.lower() in SCALARS else _PYTHON_TYPE_NAMES.get(name.lower())
        if not meant and name.islower() and name.isalpha():
            meant = closest(name, SCALARS[:4], similarity=0.8)
        if meant:
            advice = f"Did you mean {code(meant)}?"
        elif name in CONTAINERS or name.endswith("[]"):
            advice = (
                f"Put it after the name, as in `name({name if name in CONTAINERS else 'array'})`"
            )
        elif name.endswith("?"):
            advice = "Put the `?` after the field's name"
        elif not re.fullmatch(r"[\w$./-]+", name):
            advice = (
                f"Use {listed([*map(code, SCALARS)], 'or')}, with any description after a comma"
            )
        else:
            return False
        message = f"{code(name)} is not a Picoschema type. {advice}"
        self._report_word(
            written, written.origin.span, name, None if meant == "null" else meant, message
        )
        return True

    def _object(self, written: Traced) -> Traced:
        properties: dict[str, Traced] = {}
        required: list[str] = []
        further: Json = False
        repeated = written.value.repeated_keys if isinstance(written.value, IrregularObject) else ()
        for key, member in written.members().items():
            if key == _WILDCARD:
                further = self.schema(member)
                continue
            name, _, rest = key.partition("(")
            is_optional, name = name.endswith("?"), name.removesuffix("?")
            if name in properties or key in repeated:
                message = f"The field {code(name)} is given twice"
                self._builder.error(member, "duplicate-key", message, Anchor.KEY)
            elif not is_optional:
                required.append(name)
            properties[name] = self._field(member, rest, is_optional)
        schema: JsonObject = {"type": "object", "properties": properties}
        schema |= {"required": required} if required else {}
        return written.derived(schema | {"additionalProperties": further})

    def _field(self, written: Traced, in_brackets: str, is_optional: bool) -> Traced:
        """`in_brackets` is what follows the first bracket of the key."""
        # Dotprompt stops at a second bracket, and takes the character before it for a `)`.
        container, description = _split_description(in_brackets.partition("(")[0][:-1])
        if container and container not in CONTAINERS:
            self._unknown_container(written, container, in_brackets)
            return written.derived({"type": "string"})
        if container == "enum":
            schema = written.derived({"enum": self._choices(written, is_optional)})
        elif container == "array":
            schema = written.derived({"type": "array", "items": self.schema(written)})
        else:
            schema = self.schema(written)
        if not isinstance(schema.value, dict):
            return schema
        changes: JsonObject = {"description": description} if description else {}
        if is_optional and isinstance(schema.value.get("type"), str):
            changes["type"] = list(dict.fromkeys([schema.value["type"], "null"]))
        return schema.changed(changes)

    def _choices(self, written: Traced, is_optional: bool) -> Traced:
        if not isinstance(written.value, list):
            self._builder.error(written, _RULE, "An `(enum)` takes a list, as in `[low, high]`")
            return written.derived([str(written.value)])
        lacks_null = is_optional and None not in written.value
        return written.rebuilt([*written.items(), None]) if lacks_null else written

    def _unknown_container(self, written: Traced, container: str, in_brackets: str) -> None:
        if ")" not in in_brackets:
            self._builder.error(written, _RULE, "The `(` of this key is not closed", Anchor.KEY)
            return
        meant = closest(container, CONTAINERS)
        advice = f"Did you mean {code(meant)}?" if meant else "A plain type goes after the colon"
        message = f"Only `array`, `object` or `enum` may follow a name, not {code(container)}"
        key = written.origin.key or written.origin.span
        brackets = key._replace(start=key.start + key.text.encode().find(b"(") + 1)
        self._report_word(written, brackets, container, meant, f"{message}. {advice}")

    def _report_word(
        self, written: Traced, span: Span, word: str, meant: str | None, message: str
    ) -> None:
        """Marks `word` alone, if it is spelled out at the start of `span`."""
        source, fix = span.source, None
        start = span.start + span.text.startswith(("'", '"'))
        if word and source.data.startswith(word.encode(), start):
            token = Origin(source.span(start, start + len(word.encode())), Notation.YAML)
            written = Traced(word, token, written.parent, written.step)
            if meant:
                fix = Fix(f"Change to {code(meant)}", ReplaceValue(meant), is_safe=False)
        self._builder.error(written, _RULE, message, fix=fix)


def _split_description(text: str) -> tuple[str, str]:
    name, _, description = text.partition(",")
    return name, description.lstrip(" ").removesuffix("\n")
