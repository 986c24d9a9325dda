"""CrewAI's tools: functions under `@tool`, and objects of classes that extend `BaseTool`."""

import re

from promptls.frameworks.crewai import rewrite
from promptls.frameworks.python_objects import argument
from promptls.languages.expression import Expression
from promptls.model.request import Request
from promptls.schemas.api_call import ApiCall, Found
from promptls.schemas.pydantic import expressions as pydantic
from promptls.schemas.pydantic.signatures import Signature
from promptls.schemas.pydantic.type_inspection import own_attribute
from promptls.schemas.rewrite_findings import throwing_rewrite

# CrewAI converts LangChain's tools to its own.
_PACKAGES = ("crewai*", "langchain*")
_WORD_STARTS = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])"


def read(tool: Expression, api: ApiCall) -> Found | None:
    signature = Signature.of(tool)
    request = _decorated(signature, api) if signature else _of_class(tool, api)
    return iter([request]) if request else None


def _decorated(signature: Signature, api: ApiCall) -> Request | None:
    chains = signature.decorator_chains
    decorator = next((e for e in chains if e.is_from(*_PACKAGES) and e.name == "tool"), None)
    if decorator is None:
        return None
    given_name = argument(decorator, 0, "name")
    name = _sent_name(given_name.text() if given_name else signature.name)
    # Only LangChain's decorator takes `args_schema` and `description`.
    if model := argument(decorator, None, "args_schema"):
        return rewrite.tool_request(pydantic.schema_of_type(model), api, name)
    request = rewrite.tool_request(signature.schema({}), api, name)
    if signature.docstring is not None or argument(decorator, None, "description"):
        return request
    how = "on a function with no docstring. Add one"
    return request._replace(rewrite=throwing_rewrite("tool", signature.implied(None), how))


def _of_class(tool: Expression, api: ApiCall) -> Request | None:
    bases = [each for each in tool.chains() if each.is_from("crewai*") and each.is_subclassed]
    if not bases:
        return None
    given_name = own_attribute(tool, "name")
    name = _sent_name(given_name.text() if given_name else None)
    if model := own_attribute(tool, "args_schema"):
        return rewrite.tool_request(pydantic.schema_of_type(model), api, name)
    method = own_attribute(tool, "_run") if bases[0].name == "BaseTool" else None
    signature = method and Signature.of(method)
    signature = signature and signature.without(lambda each: each.name == "self")
    return rewrite.tool_request(signature.schema({}), api, name) if signature else None


def _sent_name(name: str | None) -> str:
    """CrewAI turns a tool's name into snake case, so no name is invalid."""
    words = re.sub(_WORD_STARTS, "_", re.sub("['\"]", "", name or "")).lower()
    return re.sub(r"[^a-z0-9]+", "_", words).strip("_")
