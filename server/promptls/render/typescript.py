"""A schema as TypeScript declarations, for hovers, prompts and `.schema.ts` files."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from promptls.model.schema import DEFINITION_KEYWORDS, declared_types, resolve_reference
from promptls.model.values import Json, JsonObject, Pointer, Unknown, is_complete, is_known
from promptls.render import type_syntax as ts
from promptls.render.constraints import constraints
from promptls.render.type_names import TypeNames
from promptls.render.type_syntax import NEVER, NULL, UNKNOWN, Type

# The kinds of data that `type` allows, or None if it does not say.
Kinds: TypeAlias = Sequence[str] | None

_IMPLIED_BY = {
    "object": ("properties", "required", "additionalProperties", "patternProperties"),
    "array": ("items", "prefixItems"),
}
_KINDS = {
    str: "string",
    int: "number",
    float: "number",
    bool: "boolean",
    dict: "object",
    list: "array",
    type(None): "null",
}
_ATTEMPTS_TO_SHARE = 8
_DOCUMENT_KEYWORDS = {"$schema", "$id", "title", *DEFINITION_KEYWORDS}
_ANY_CONTAINER = (ts.record(UNKNOWN).text, ts.array(UNKNOWN).text)


def render_type(name: str, schema: Json, at: Pointer = (), *, exported: bool = False) -> str:
    """A declaration of the part of `schema` at `at`, then one for each type that it refers to.

    A file needs `exported`, or a name such as `Event` would clash with one of TypeScript's globals.
    """
    texts = _declaration_texts(name, schema, at, "export type" if exported else "type", TypeNames())
    return "\n\n".join(texts.values())


def render_types(schemas: Iterable[tuple[str, Json]]) -> str:
    """Several named schemas. What they have in common is declared once."""
    texts: dict[str, str] = {}
    numbers: dict[str, int] = {}
    seen = set()
    for name, schema in schemas:
        own = _declaration_texts(name, schema, (), "type", names := TypeNames())
        if (alone := tuple(own.values())) in seen:
            continue
        seen.add(alone)
        # Renaming a type changes the text of those that refer to it, so they may clash next.
        for may_share in [True] * _ATTEMPTS_TO_SHARE + [False]:
            if all(texts.get(each, text) == text for each, text in own.items()):
                break
            shared = {each for each, text in own.items() if may_share and texts.get(each) == text}
            names = TypeNames(texts, shared, numbers)
            own = _declaration_texts(name, schema, (), "type", names)
        texts |= own
        numbers |= {stem: max(last, numbers.get(stem, 0)) for stem, last in names.numbers.items()}
    return "\n\n".join(texts.values())


def _declaration_texts(
    name: str, schema: Json, at: Pointer, keyword: str, names: TypeNames
) -> dict[str, str]:
    """The text of each declaration, by its name."""
    types = _Declarations(schema, names).of(name, at)
    for circular in _circular(types):
        note = "Its definition leads back to itself."
        types[circular] = UNKNOWN.noted(*types[circular].comments, note)
    return {each: ts.labelled(f"{keyword} {each} =", type_) for each, type_ in types.items()}


class _Declarations:
    """Renders each referenced schema once, from a queue, so that no chain of them is too long."""

    def __init__(self, root: Json, names: TypeNames) -> None:
        self._root = root
        self._names = names
        self._name_at: dict[Pointer, str] = {}
        self._references: dict[str, Type | None] = {}
        self._anchors: dict[str, tuple[Pointer, Json]] = {}
        self._references_made = 0
        self._waiting: deque[tuple[str, Json]] = deque()
        self._declarations: dict[str, Type] = {}

    def of(self, name: str, at: Pointer) -> dict[str, Type]:
        node = _part(self._root, at)
        declared = self._name_at[at] = self._names.claim(name)
        # A recursive model is often a bare reference to a definition of the same name.
        if isinstance(node, dict) and node.keys() - _DOCUMENT_KEYWORDS == {"$ref"}:
            target = resolve_reference(self._root, str(node["$ref"]))
            if target and target[0][-1:] == (name,):
                self._name_at[target[0]], node = declared, target[1]
        self._waiting.append((declared, node))
        self._declarations[declared] = UNKNOWN  # So that it is printed first.
        while self._waiting:
            declared, node = self._waiting.popleft()
            self._declarations[declared] = self._type(node)
        return self._declarations

    def _type(self, node: Json, outer_kinds: Kinds = None) -> Type:
        """`outer_kinds` is the `type` of the schema that has `node` as a branch."""
        if not isinstance(node, dict):
            return NEVER if node is False else UNKNOWN
        if node.get("not") in ({}, True):
            return NEVER
        kinds = _kinds(node, outer_kinds)
        expressed: set[str] = set()
        literals = _literals(node, kinds)
        own = literals or self._of_kinds(node, kinds, expressed)
        parts = self._subschema_types(node, kinds, expressed)
        if not parts:
            type_ = own
        elif literals is None and _is_implied(own, parts):
            type_ = ts.intersection(parts)
        else:
            type_ = ts.intersection([own, *parts])
        if node.get("nullable") is True:
            type_ = ts.union([type_, NULL])
        notes = constraints(node, expressed)
        if literals is None and _lower_case_types(node) & {"integer", "number"} == {"integer"}:
            notes.insert(0, "integer")
        if notes:
            type_ = type_.noted(", ".join(notes))
        return _described(type_, node.get("description"))

    def _subschema_types(self, node: JsonObject, kinds: Kinds, expressed: set[str]) -> list[Type]:
        """The types of the other schemas that data must match too."""
        parts = []
        if isinstance(node.get("$ref"), str) and (target := self._reference(node["$ref"])):
            expressed.add("$ref")
            parts.append(target)
        parts += [self._type(branch, kinds) for branch in _list(node, "allOf")]
        for keyword in ("anyOf", "oneOf"):
            if branches := _list(node, keyword):
                parts.append(ts.union([self._type(branch, kinds) for branch in branches]))
        return parts

    def _reference(self, reference: str) -> Type | None:
        self._references_made += 1
        if reference not in self._references:
            target = resolve_reference(self._root, reference, self._anchors)
            self._references[reference] = ts.named(self._name(*target)) if target else None
        return self._references[reference]

    def _name(self, pointer: Pointer, node: Json) -> str:
        if pointer not in self._name_at:
            title = node.get("title") if isinstance(node, dict) else None
            root_name = title if isinstance(title, str) else "Root"
            wanted = next((step for step in reversed(pointer) if isinstance(step, str)), root_name)
            self._name_at[pointer] = self._names.claim(wanted)
            self._waiting.append((self._name_at[pointer], node))
        return self._name_at[pointer]

    def _of_kinds(self, node: JsonObject, kinds: Kinds, expressed: set[str]) -> Type:
        if kinds is None:
            # An author who leaves out `type` but lists properties means an object.
            kinds = [kind for kind, keywords in _IMPLIED_BY.items() if node.keys() & keywords]
            if not kinds:
                return UNKNOWN
        options = []
        for kind in kinds:
            if kind == "object":
                options.append(self._object(node, expressed))
            elif kind == "array":
                options.append(self._array(node, expressed))
            else:
                options.append(Type(kind))
        return options[0] if len(options) == 1 else ts.union(options)

    def _array(self, node: JsonObject, expressed: set[str]) -> Type:
        leading, rest = node.get("prefixItems", []), node.get("items")
        if isinstance(rest, list):  # A tuple before 2020-12.
            leading, rest = rest, node.get("additionalItems")
        if not isinstance(leading, list) or any(isinstance(each, Unknown) for each in leading):
            return ts.array(UNKNOWN)
        if not leading:
            item = self._type(rest)
            if isinstance(rest, dict) and rest.get("type") == "object" and node.get("description"):
                item = item._replace(description="")
            return ts.array(item)
        least, most = node.get("minItems"), node.get("maxItems")
        required = least if isinstance(least, int) else 0
        if required <= len(leading):
            expressed.add("minItems")
        if isinstance(most, int) and 0 <= most <= len(leading):
            expressed.add("maxItems")
            leading, rest = leading[:most], False
        items = [self._tuple_item(each) for each in leading]
        return ts.tuple_of(items, required, self._tuple_item(rest))

    def _tuple_item(self, node: Json) -> Type:
        """tsc takes `type A = null | [Array<A>?]` for circular, unless the item has a name."""
        references_before = self._references_made
        item = self._type(node)
        has_array = "Array<" in item.text or "[" in item.text
        if not has_array or self._references_made == references_before:
            return item
        name = self._names.claim("Item")
        self._declarations[name] = item
        return ts.named(name)

    def _object(self, node: JsonObject, expressed: set[str]) -> Type:
        required = dict.fromkeys(name for name in _list(node, "required") if isinstance(name, str))
        listed = {name: self._type(each) for name, each in _map(node, "properties").items()}
        other = self._other_values(node)
        if other and not listed and (names := _possible_keys(node)):
            expressed.add("propertyNames")
            if required.keys() >= set(names):
                return ts.block([(f"[key in {_one_of(names)}]", other)])
            some = ts.block([(f"[key in {_one_of(names)}]?", other)])
            return some.noted(f"required: {_one_of(list(required), ', ')}") if required else some
        listed |= {name: UNKNOWN for name in required if name not in listed}
        if not listed:
            is_closed = node.get("additionalProperties") is False
            return ts.record(other or (NEVER if is_closed else UNKNOWN))
        members = [
            (ts.key(name) + ("" if name in required else "?"), type_)
            for name, type_ in listed.items()
        ]
        if other:
            missing = [Type("undefined")] if listed.keys() - required else []
            members.append(ts.index_signature(other, [*listed.values(), *missing]))
        return ts.block(members)

    def _other_values(self, node: JsonObject) -> Type | None:
        """The type under unlisted keys, if the schema asks for any."""
        properties = node.get("properties", {})
        if not (isinstance(properties, dict) and is_complete(properties) and is_complete(node)):
            return UNKNOWN.noted("It may have more properties than are known here.")
        options = [
            self._type(each).noted(f"Under keys that match: {pattern}")
            for pattern, each in _map(node, "patternProperties").items()
        ]
        if node.get("additionalProperties", False) is not False:
            options.append(self._type(node["additionalProperties"]))
        return ts.union(options) if options else None


def _part(root: Json, at: Pointer) -> Json:
    try:
        for step in at:
            root = root[step]
    except (LookupError, TypeError):
        return None
    return root


def _list(node: JsonObject, keyword: str) -> list[Json]:
    value = node.get(keyword)
    return value if isinstance(value, list) else []


def _map(node: JsonObject, keyword: str) -> JsonObject:
    value = node.get(keyword)
    return value if isinstance(value, dict) else {}


def _lower_case_types(node: JsonObject) -> set[str]:
    return {name.lower() for name in declared_types(node)}  # Gemini's are upper-case.


def _kinds(node: JsonObject, outer: Kinds) -> Kinds:
    names = [name.lower().replace("integer", "number") for name in declared_types(node)]
    if not names or not is_known(node["type"]) or not set(names) <= set(_KINDS.values()):
        return outer
    return [name for name in dict.fromkeys(names) if outer is None or name in outer]


def _literals(node: JsonObject, kinds: Kinds) -> Type | None:
    values = [node["const"]] if "const" in node else node.get("enum")
    if not isinstance(values, list) or not is_known(values):
        return None
    if kinds is not None:
        values = [value for value in values if _KINDS.get(type(value), "object") in kinds]
    return ts.union(map(ts.literal, values))


def _is_implied(own: Type, parts: Sequence[Type]) -> bool:
    """Whether `own` only names kinds of data, as `parts` do in more detail."""
    bounded = [part for part in parts if part.text != UNKNOWN.text]
    if own.text in _ANY_CONTAINER:
        return bool(bounded)
    is_bare = all(each.text in (*_KINDS.values(), *_ANY_CONTAINER) for each in own.options or [own])
    return is_bare and any(not part.aliases for part in bounded)


def _possible_keys(node: JsonObject) -> list[str]:
    names = _list(_map(node, "propertyNames"), "enum")
    return names if all(isinstance(name, str) for name in names) else []


def _one_of(names: Sequence[str], separator: str = " | ") -> str:
    return separator.join(ts.literal(name).text for name in names)


def _described(type_: Type, description: Json) -> Type:
    if not isinstance(description, str) or description.strip() in ("", type_.description):
        return type_
    return type_._replace(description=f"{description.strip()}\n{type_.description}".rstrip())


def _circular(declarations: Mapping[str, Type]) -> set[str]:
    """A name from each loop of aliases, as in `type A = A | null`, which tsc refuses."""
    circular = set()
    is_open: dict[str, bool] = {}
    path = [("", iter(tuple(declarations)))]
    while path:
        name, aliases = path[-1]
        alias = next(aliases, None)
        if alias is None:
            is_open[name] = False
            path.pop()
        elif alias not in is_open:
            is_open[alias] = True
            path.append((alias, iter(declarations[alias].aliases)))
        elif is_open[alias]:
            circular.add(name)
    return circular
