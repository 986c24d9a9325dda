"""The schemas that a script passes. The parts that were Zod are converted first, and marked."""

from promptls.model.origin import Notation, Origin
from promptls.model.traced import Traced
from promptls.model.values import Json, JsonObject, Step
from promptls.runner.script_errors import ScriptError
from promptls.text.source import Span

# In a shorthand, a field that was Zod is read differently from one that was JSON Schema.
_ZOD = "\0zod"


def converted_zod(nodes: list[Json], site: Span) -> JsonObject:
    """The marked JSON Schema that prelude/schemas.js puts in the place of a Zod schema."""
    from promptls.schemas.zod.live import live_meaning
    from promptls.schemas.zod.tree import ZodNotModelled

    try:
        meant = live_meaning(nodes, site)
    except ZodNotModelled as error:
        raise ScriptError(f"This Zod schema cannot be used because {error}") from None
    except (AttributeError, LookupError, TypeError):  # Zod does not check its own arguments.
        raise ScriptError("This Zod schema is malformed. Check the arguments in it") from None
    return {_ZOD: meant.value, "isOptional": meant.origin.optional_by() is not None}


def traced_from_script(value: Json, site: Span) -> Traced:
    """`value` with its Zod marks replaced by origins like those that `check` finds."""
    if isinstance(value, dict) and _ZOD in value:
        origin = _OptionalZod if value.get("isOptional") else Origin
        return Traced(value[_ZOD], origin(site, Notation.ZOD))
    parts: dict[Step, Traced] = {}
    if isinstance(value, dict):
        parts = {key: traced_from_script(member, site) for key, member in value.items()}
        value = {key: part.value for key, part in parts.items()}
    elif isinstance(value, list):
        parts = {index: traced_from_script(item, site) for index, item in enumerate(value)}
        value = [part.value for part in parts.values()]
    members = {step: part.origin for step, part in parts.items()}
    return Traced(value, Origin(site, Notation.DERIVED, members=members))


class _OptionalZod(Origin):
    def optional_by(self) -> Span:
        return self.span
