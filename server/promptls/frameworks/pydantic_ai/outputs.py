"""An agent's `output_type`: types, functions, lists of them, and the markers that set the mode."""

from collections.abc import Iterator

from promptls.frameworks.bodies import in_batch
from promptls.frameworks.pydantic_ai import tools
from promptls.frameworks.pydantic_ai.rewrite import SchemaPurpose, request_for_schema
from promptls.frameworks.python_objects import argument, made_by, rewritten_request
from promptls.languages.expression import Chain, Expression
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.providers.table import family_of
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic import type_inspection
from promptls.schemas.pydantic.signatures import Signature, schema_of_field

_PACKAGE = "pydantic_ai"
_MARKERS = ("ToolOutput", "NativeOutput", "PromptedOutput", "TextOutput")
_WITHOUT_SCHEMA = ("str", "NoneType", "DeferredToolRequests", "DeferredToolCalls", "BinaryImage")
_MAX_NESTING = 8


def read(given: Expression | None, api: ApiCall) -> Found:
    for index, each in enumerate(given.alternatives() if given else ()):
        outputs = list(_outputs(each, None, 0))
        requests = (_request(*output, api, len(outputs) > 1) for output in outputs)
        yield from in_batch(("output", index), requests)


def _outputs(
    given: Expression, marker: Chain | None, depth: int
) -> Iterator[tuple[Expression, Chain | None]]:
    """Each type or function that has a schema, with the marker around it, such as `ToolOutput`."""
    if own := made_by(given, _PACKAGE, *_MARKERS):
        inner = argument(own, 0, "type_", "outputs") if own.name != "TextOutput" else None
        parts, marker = inner.alternatives() if inner else [], own
    elif given.is_list:
        parts = [each for item in given.items() for each in item.alternatives()]
    else:
        is_one_tool = marker is not None and marker.name == "ToolOutput"
        for each in [given] if is_one_tool else type_inspection.union_members(given):
            if type_inspection.type_name(each).rpartition(".")[2] not in _WITHOUT_SCHEMA:
                yield each, marker
        return
    for part in parts if depth < _MAX_NESTING else ():
        yield from _outputs(part, marker, depth + 1)


def _request(given: Expression, marker: Chain | None, api: ApiCall, has_others: bool) -> Request:
    schema, title = _schema(given), pydantic.title(given) or ""
    given_name, flag = argument(marker, None, "name"), argument(marker, None, "strict")
    mode = marker.name if marker else ""
    if mode == "PromptedOutput":
        return rewritten_request(Role.RESPONSE, Delivery.PROMPT, schema, None, api, title)
    if mode == "NativeOutput" or (not mode and family_of(api.model or "").refuses_forced_tool):
        purpose = SchemaPurpose.NATIVE_UNION if has_others else SchemaPurpose.NATIVE
        return request_for_schema(
            given, schema, purpose, flag, api, given_name.data() if given_name else title
        )
    name = f"final_result_{title}" if has_others else "final_result"
    return request_for_schema(
        given,
        schema,
        SchemaPurpose.OUTPUT_TOOL,
        flag,
        api,
        given_name.data() if given_name else name,
    )


def _schema(given: Expression) -> Traced:
    if signature := Signature.of(given):
        return tools.schema_of_function(signature)
    if written := argument(made_by(given, _PACKAGE, "StructuredDict"), 0, "json_schema"):
        return written.data().as_root()
    schema = pydantic.schema_of_type(given)
    is_wrapped = pydantic.model_kind(given) is None and isinstance(schema.value, dict)
    return schema_of_field("response", given) if is_wrapped else schema
