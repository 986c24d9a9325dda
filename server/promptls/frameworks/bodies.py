"""Reading a request body from code, in which conditions may choose between its parts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial

from promptls.languages.expression import Expression
from promptls.model.finding import Finding
from promptls.model.request import Delivery, Guess, Request, Role
from promptls.model.traced import Choice, Traced
from promptls.model.values import Json, Unknown
from promptls.schemas import request_bodies
from promptls.schemas.api_call import ApiCall, Found, request_for
from promptls.schemas.api_shapes import WrongShape
from promptls.schemas.request_tools import read_tool

# The keys of the objects that stand between a request body and its schemas.
_ENVELOPE_KEYS = (
    *("format", "json_schema", "function", "toolSpec", "inputSchema"),
    *("textFormat", "structure", "jsonSchema", "functionDeclarations", "function_declarations"),
)
# The keys whose value is a schema.
_SCHEMA_KEYS = (
    *("schema", "parameters", "input_schema", "json", "outputSchema"),
    *("responseSchema", "response_schema", "responseJsonSchema", "response_json_schema"),
    *("parametersJsonSchema", "parameters_json_schema"),
)
_FORMAT_KEYS = ("response_format", "output_format", "generationConfig", "generation_config")
# The members of a body that have the response format under `format`.
_FORMAT_HOLDERS = ("text", "output_config")


def read_body(body: Expression | None, api: ApiCall, keys: Iterable[str]) -> Found:
    """The members `keys` of a body in the shape of OpenAI's, Anthropic's or Gemini's API."""
    for key in keys if body else ():
        member = body.member(key) if body else None
        if member and key in _FORMAT_HOLDERS:
            yield from _read_holder(key, member, api)
        elif member and key in _FORMAT_KEYS:
            yield from read_member(key, _with_possible_schemas(member), api)
        elif member:
            # A name may be in both `tools` and the older `functions`, so each is its own batch.
            yield from read_tools(member, api, batch=key)


def read_member(key: str, value: Traced, api: ApiCall) -> Found:
    """One member of a body, such as `response_format`."""
    return read_variants(
        value, lambda each: request_bodies.read_body(each.derived({key: each}), api)
    )


def read_tools(
    tools: Expression,
    api: ApiCall,
    as_data: Callable[[Expression], Traced | None] = lambda tool: tool.data(),
    batch: Hashable = None,
) -> Found:
    """`as_data` gives a tool in an API's shape, or None if it has no schema of the author's."""
    is_one_list = len(tools.alternatives()) == 1
    possible = []
    for tool, own_batch in each_tool(tools):
        if data := as_data(tool):
            found = in_batch((batch, own_batch), read_variants(data, partial(read_tool, api=api)))
            if is_one_list and own_batch == 0:
                yield from found
            else:
                possible.append(found)
    yield from _without_other_apis_shapes(possible)


def each_tool(tools: Expression) -> Iterator[tuple[Expression, Hashable]]:
    """Each tool that a list may hold, and a key that is equal for those that are sent together."""
    for index, listed in enumerate(tools.alternatives()):
        for position, item in enumerate(listed.items()):
            alternatives = item.alternatives()
            is_always_sent = len(alternatives) == 1 and not item.is_optional
            for choice, tool in enumerate(alternatives):
                yield tool, index if is_always_sent else (index, position, choice)


def read_variants(value: Traced, read: Callable[[Traced], Found]) -> Found:
    """Reads each variant that conditions allow in its own batch, since only one is ever sent."""
    found = map(read, _variants(value))
    return _without_other_apis_shapes(in_batch(i, e) if i else e for i, e in enumerate(found))


def _without_other_apis_shapes(alternatives: Iterable[Found]) -> Found:
    """Drops each finding of a wrong shape, if another alternative has the right shape.

    Code that builds a tool for both Chat and the Responses API sends each to the API that takes it.
    """
    listed = list(map(list, alternatives))
    has_fitting = any(each and not any(map(_is_wrong_shape, each)) for each in listed)
    return (e for each in listed for e in each if not (has_fitting and _is_wrong_shape(e)))


def _is_wrong_shape(found: Request | Finding) -> bool:
    return isinstance(found, Finding) and found.message in list(WrongShape)


def read_schema(
    role: Role, delivery: Delivery, schema: Traced, api: ApiCall, **fields: Json
) -> Iterator[Request]:
    """Reads a schema with no fields around it. `fields` are passed to `Request`, such as `name`."""
    for index, option in enumerate(_flattened_choices(schema)):
        request = request_for(role, delivery, option, api, **fields)
        yield request._replace(batch=(request.batch, index)) if index else request


def unresolved_request(role: Role, expression: Expression, api: ApiCall) -> Request:
    """A request that marks a schema as unchecked, because its value is not fully known."""
    return request_for(role, Delivery.GUIDANCE, expression.unknown(), api)


def one_of_requests(possible: Iterable[Request], advice: str) -> Request:
    """The first request, with the others as guesses. `advice` says how to make it certain."""
    first, *others = possible
    return first._replace(guess=Guess(tuple(others), advice)) if others else first


def in_batch(key: Hashable, found: Iterable[Request | Finding]) -> Found:
    """Splits the requests' batch by `key`. Only requests of one batch share names and limits."""
    for each in found:
        yield each._replace(batch=(each.batch, key)) if isinstance(each, Request) else each


def _read_holder(key: str, holder: Expression, api: ApiCall) -> Found:
    """Evaluates only `format`, since the other members hold no schema and may be slow to read."""
    given = holder.member("format")
    if given or holder.has_unknown_members:
        value = given.data() if given else holder.unknown()
        yield from read_member(key, value.derived({"format": value}), api)


def _with_possible_schemas(holder: Expression) -> Traced:
    """Its data, and also each schema that it gets only under a condition."""
    data, alternatives = holder.data(), holder.alternatives()
    if isinstance(data.value, Choice) and len(alternatives) > 1:
        reason = data.value.reason
        return data.derived(Choice(reason, lambda: list(map(_with_possible_schemas, alternatives))))
    if not isinstance(data.value, dict):
        return data
    missing = (key for key in (*_SCHEMA_KEYS, *_ENVELOPE_KEYS) if key not in data.value)
    possible = {key: member.data() for key in missing if (member := holder.member(key))}
    return data.changed(possible) if possible else data


def _flattened_choices(value: Traced) -> list[Traced]:
    if not isinstance(value.value, Choice):
        return [value]
    return [inner for each in value.value.options() for inner in _flattened_choices(each)]


def _variants(value: Traced) -> Iterator[Traced]:
    """Copies of `value` with its conditions resolved.

    Each alternative of each part is in at least one copy. All combinations would be too many.
    """
    for option in _flattened_choices(value):
        if isinstance(option.value, list):
            choices = [list(_variants(item)) for item in option.items()]
            is_certain = [not isinstance(item, Unknown) for item in option.value]
            pairs = list(zip(choices, is_certain, strict=True))
            # One list has all the items that are certain. Each other variant gets a list to itself.
            yield option.rebuilt(
                [variants[0] for variants, certain in pairs if variants and certain]
            )
            for variants, certain in pairs:
                others = variants[1:] if certain else variants
                yield from (option.rebuilt([each]) for each in others)
        elif isinstance(option.value, dict):
            yield from _variants_of_object(option)
        else:
            yield option


def _variants_of_object(holder: Traced) -> Iterator[Traced]:
    choices = {
        key: _flattened_choices(holder[key])
        if key in _SCHEMA_KEYS
        else list(_variants(holder[key]))
        for key in holder.value
        if key in _SCHEMA_KEYS or key in _ENVELOPE_KEYS
    }
    choices = {key: options for key, options in choices.items() if options}
    for turn in range(max(map(len, choices.values()), default=1)):
        chosen = {key: options[min(turn, len(options) - 1)] for key, options in choices.items()}
        changes = {key: each for key, each in chosen.items() if each.value is not holder.value[key]}
        yield holder.changed(changes) if changes else holder
