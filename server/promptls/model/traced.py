"""A JSON value that remembers where each part of it was written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from promptls.model.origin import Origin
from promptls.model.values import IrregularObject, Json, JsonObject, Pointer, Step, Unknown


class Traced:
    """A plain `value`, and its origins on demand.

    Whatever only reads a schema should walk `value` and come back through `at` for the rare part
    that it must point to. Whatever rewrites one uses `changed` and `derived`: parts keep their
    origin, parent and pointer wherever a rewrite moves them.
    """

    __slots__ = ("_base", "_changes", "_is_derived", "_origin", "parent", "step", "value")

    def __init__(
        self, value: Json, origin: Origin | None, parent: Traced | None = None, step: Step = ""
    ) -> None:
        self.value = value
        self.parent = parent
        self.step = step
        self._origin = origin
        # In a rewritten value: the value before the rewrite, and the members that were replaced.
        self._base: Traced | None = None
        self._changes: Mapping[Any, Traced] = {}
        # True if it is new content that `_base` implies, and not a changed copy of `_base`.
        self._is_derived = False

    def __repr__(self) -> str:
        return f"Traced({self.value!r})"

    @property
    def origin(self) -> Origin:
        if self._origin is None:
            if self._base is not None:
                base = self._base.origin
                self._origin = base.derived() if self._is_derived else base
            else:
                assert self.parent is not None, "a root is given its origin"
                outer = self.parent.origin
                self._origin = outer.member(self.step) or outer.derived()
        return self._origin

    @property
    def written(self) -> Traced:
        """The value as it was before any rewrite."""
        return self if self._base is None else self._base.written

    @property
    def pointer(self) -> Pointer:
        """The path by which the written value was reached."""
        return () if self.parent is None else (*self.parent.pointer, self.step)

    def as_root(self) -> Traced:
        """The same written value, with pointers counted from here."""
        return Traced(self.value, self.origin)

    def get(self, step: Step) -> Traced | None:
        """The member or item, if there is one."""
        value = self.value
        if isinstance(value, dict):
            return self[step] if step in value else None
        if isinstance(value, list) and isinstance(step, int) and step < len(value):
            return self[step]
        return None

    def __getitem__(self, step: Step) -> Traced:
        value = self.value[step]
        if self._base is None:
            return Traced(value, None, self, step)
        if step in self._changes:
            return self._changes[step]
        return self._rewritten(value, {}, is_derived=True) if self._is_derived else self._base[step]

    def at(self, pointer: Iterable[Step]) -> Traced:
        """The part at `pointer`, or the nearest one around it that exists."""
        part = self
        for step in pointer:
            inner = part.get(step)
            if inner is None:
                break
            part = inner
        return part

    def members(self) -> dict[str, Traced]:
        """Empty unless the value is an object."""
        return {key: self[key] for key in self.value} if isinstance(self.value, dict) else {}

    def items(self) -> list[Traced]:
        """Empty unless the value is a list."""
        return [self[i] for i in range(len(self.value))] if isinstance(self.value, list) else []

    def changed(self, changes: Mapping[str, Json], without: Iterable[str] = ()) -> Traced:
        """This object with members set or left out. A new member is `derived` content."""
        value = dict(self.value)
        for key in without:
            value.pop(key, None)
        traced = {key: self.derived(content) for key, content in changes.items()}
        for key, member in traced.items():
            value[key] = member.value
        return self._rewritten(self._irregular_as_before(value), traced, is_derived=False)

    def rebuilt(self, content: Mapping[str, Json] | list[Json]) -> Traced:
        """This object or list with exactly these members, in this order."""
        if isinstance(content, list):
            return self._from_parts(content, is_derived=False)
        result = self._from_parts(dict(content), is_derived=False)
        result.value = self._irregular_as_before(result.value)
        return result

    def derived(self, content: Json) -> Traced:
        """A new value that this one gives rise to. `Traced` parts in it keep their own origins."""
        if isinstance(content, Traced):
            return content
        if type(content) in (dict, list):
            return self._from_parts(content, is_derived=True)
        return self._rewritten(content, {}, is_derived=True)

    def _from_parts(self, content: JsonObject | list[Json], is_derived: bool) -> Traced:
        if isinstance(content, list):
            items = {index: self.derived(item) for index, item in enumerate(content)}
            return self._rewritten([item.value for item in items.values()], items, is_derived)
        members = {key: self.derived(member) for key, member in content.items()}
        value = {key: member.value for key, member in members.items()}
        return self._rewritten(value, members, is_derived)

    def _irregular_as_before(self, value: JsonObject) -> JsonObject:
        before = self.value
        if isinstance(before, IrregularObject):
            return IrregularObject(value, before.rest, before.repeated_keys)
        return value

    def _rewritten(self, value: Json, changes: Mapping[Any, Traced], is_derived: bool) -> Traced:
        result = Traced(value, None, self.parent, self.step)
        result._base = self
        result._changes = changes
        result._is_derived = is_derived
        return result


class Choice(Unknown):
    """One of several values, as a condition decides. Inside a schema it counts as unknown."""

    __slots__ = ("options",)

    def __init__(self, reason: str, options: Callable[[], list[Traced]]) -> None:
        super().__init__(reason)
        # Returns the possible values, except null.
        self.options = options
