"""The base of every conversion from Zod to JSON Schema: its limits and its result."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from promptls.languages.javascript.values import External, Slot
from promptls.model.traced import Traced
from promptls.model.values import IrregularObject, Json, Unknown
from promptls.schemas.zod.drafts import Draft, Properties
from promptls.schemas.zod.origins import SchemaOrigin
from promptls.schemas.zod.tree import ZodNotModelled, ZodType
from promptls.text.limits import MAX_EXPANDED_VALUES, MAX_INLINED_SCHEMAS, MAX_NESTING

_TOO_DEEP = f"it is nested more than {MAX_NESTING} levels deep"


class ConversionFault(NamedTuple):
    """Where a converter throws, silently loses meaning, or does what is not modelled."""

    kind: Literal["throws", "loses", "unknown"]
    # Completes "`helper` throws …", "`helper` …" or "This cannot be checked because …".
    how: str
    schema: ZodType
    # The call that causes the fault, or None if the whole schema does.
    cause: External | None


class Converted(NamedTuple):
    schema: Traced
    faults: Sequence[ConversionFault] = ()


class Conversion:
    """One schema's conversion. A subclass implements `convert`."""

    # The major version of Zod that it reads, or None for both.
    major: int | None = None

    def __init__(self) -> None:
        self._faults: dict[tuple[External | ZodType, str], ConversionFault] = {}
        self._remaining = MAX_INLINED_SCHEMAS

    def convert(self, root: ZodType) -> Draft:
        raise NotImplementedError

    def convert_other_version(self, argument: ZodType) -> Draft:
        """Converts a schema of the other major version. `argument` marks where it is passed."""
        raise NotImplementedError

    def run(self, root: ZodType, slot: Slot) -> Converted:
        try:
            if self.major in (None, root.major) or root.kind == "opaque":
                draft = self.convert(root)
            else:
                passed = External(slot.source, slot.place, root.link.package)
                draft = self.convert_other_version(ZodType("any", root.version, passed))
            value = _Finisher().finish(draft, 1)
        except (ZodNotModelled, RecursionError) as error:
            reason = _TOO_DEEP if isinstance(error, RecursionError) else error.args[0]
            draft = Draft(root)
            value = self.give_up(draft, reason)
        return Converted(Traced(value, SchemaOrigin(draft, slot)), list(self._faults.values()))

    def draft(self, schema: ZodType) -> Draft:
        """A new, empty draft for `schema`. It counts towards the limit on size."""
        self.count_schemas(1)
        return Draft(schema)

    def count_schemas(self, count: int) -> None:
        self._remaining -= count
        if self._remaining < 0:
            raise ZodNotModelled(f"it expands to more than {MAX_INLINED_SCHEMAS:,} schemas")

    def are_alike(self, first: Draft, second: Draft) -> bool:
        finisher = _Finisher()
        return first is second or bool(finisher.finish(first, 1) == finisher.finish(second, 1))

    def throws(self, schema: ZodType, how: str, cause: External | None = None) -> None:
        self.report(ConversionFault("throws", how, schema, cause))

    def loses(self, schema: ZodType, how: str, cause: External | None = None) -> None:
        self.report(ConversionFault("loses", how, schema, cause))

    def give_up(self, draft: Draft, reason: str) -> Unknown:
        self.report(ConversionFault("unknown", reason, draft.schema, None))
        draft.unknown = Unknown(reason)
        return draft.unknown

    def report(self, fault: ConversionFault) -> None:
        self._faults.setdefault((fault.cause or fault.schema, fault.how), fault)


class _Finisher:
    """Turns drafts into plain values. A shared draft is converted once, but counts at each use."""

    def __init__(self) -> None:
        # By the draft's identity: its value, how many values that holds and how deep it goes.
        self._done: dict[int, tuple[Json, int, int]] = {}
        self._count = 0
        self._deepest = 0

    def finish(self, draft: Draft, depth: int) -> Json:
        if draft.unknown:
            return draft.unknown
        if done := self._done.get(id(draft)):
            value, count, height = done
            self._grow(count, depth + height)
            return value
        count, deepest, self._deepest = self._count, self._deepest, 0
        self._grow(len(draft) + 1, depth)
        value = dict(draft)
        for keyword, member in draft.items():
            if isinstance(member, (dict, list)):
                value[keyword] = self._plain(member, depth + 1)
        self._done[id(draft)] = value, self._count - count, self._deepest - depth
        self._deepest = max(deepest, self._deepest)
        return value

    def _plain(self, value: Json, depth: int) -> Json:
        if isinstance(value, Draft):
            return self.finish(value, depth)
        if isinstance(value, list):
            self._grow(len(value), depth)
            return [item if type(item) is str else self._plain(item, depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        self._grow(len(value), depth)
        members = {key: self._plain(member, depth + 1) for key, member in value.items()}
        unknown_fields = (
            value.unknown_fields if isinstance(value, Properties) else getattr(value, "rest", None)
        )
        return IrregularObject(members, unknown_fields) if unknown_fields else members

    def _grow(self, count: int, depth: int) -> None:
        self._count += count
        if self._count > MAX_EXPANDED_VALUES:
            raise ZodNotModelled(f"it expands to more than {MAX_EXPANDED_VALUES:,} values")
        if depth > self._deepest:
            self._deepest = depth
            if depth > MAX_NESTING:
                raise ZodNotModelled(_TOO_DEEP)
