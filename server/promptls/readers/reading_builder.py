"""Collects the requests, findings and completions that a reader finds in a YAML file."""

from collections.abc import Iterator, Sequence

from promptls.model.finding import Anchor, Finding, Severity
from promptls.model.intents import Fix
from promptls.model.request import Reading, Request, Rewrite, Sent
from promptls.model.traced import Traced
from promptls.schemas import request_bodies
from promptls.text.source import Source, Span
from promptls.text.wording import code


class ReadingBuilder:
    def __init__(self) -> None:
        self.found: list[Request | Finding] = []
        self._values: list[tuple[Traced, Sequence[str]]] = []
        self._keys: list[tuple[Traced, Sequence[str]]] = []

    def error(
        self,
        subject: Traced,
        rule: str,
        message: str,
        anchor: Anchor = Anchor.VALUE,
        fix: Fix | None = None,
    ) -> None:
        self.found.append(Finding.on(subject, rule, Severity.ERROR, message, anchor, fix))

    def warn(
        self,
        subject: Traced,
        rule: str,
        message: str,
        fix: Fix | None = None,
        anchor: Anchor = Anchor.KEY,
    ) -> None:
        self.found.append(Finding.on(subject, rule, Severity.WARNING, message, anchor, fix))

    def mapping(self, holder: Traced, key: str) -> Traced:
        """The member, or an empty stand-in if it is not a mapping."""
        member = non_null(holder, key)
        if member and isinstance(member.value, dict):
            return member
        if member and isinstance(member.value, str | float | int | list):
            self.error(member, "invalid-option", f"{code(key)} must be a mapping")
        return holder.derived({})

    def complete_value_with(self, value: Traced, choices: Sequence[str]) -> None:
        self._values.append((value, choices))

    def complete_keys_with(self, mapping: Traced, keys: Sequence[str]) -> None:
        self._keys.append((mapping, keys))

    def rewrite_if_errors(self, runtime: str, since: int) -> Rewrite | None:
        """A rewrite that sends nothing, if `found[since:]` holds an error.

        The format's own runtime would throw on that error, so no rule should judge the schema.
        """
        found = (each for each in self.found[since:] if isinstance(each, Finding))
        errors = [each for each in found if each.severity is Severity.ERROR]
        return Rewrite(runtime, lambda schema, _: Sent(schema, errors, True)) if errors else None

    def reading(self, source: Source, is_runnable: bool = True) -> Reading:
        def choices(offset: int, _: str) -> Sequence[str]:
            offers = (each for span, each in self._completions() if span.touches(source, offset))
            return next(offers, ())

        runnable = source.line(0) if is_runnable else None
        return request_bodies.collect(self.found)._replace(runnable=runnable, choices=choices)

    def _completions(self) -> Iterator[tuple[Span, Sequence[str]]]:
        for mapping, keys in self._keys:
            unused = [key for key in keys if key not in mapping.value]
            spans = (member.origin.key for member in mapping.members().values())
            yield from ((span, unused) for span in spans if span)
        yield from ((value.origin.span, choices) for value, choices in self._values)


def non_null(holder: Traced, key: str) -> Traced | None:
    """The member, unless it is absent or null."""
    member = holder.get(key)
    return member if member and member.value is not None else None


def one_or_many(written: Traced | None) -> list[Traced]:
    """The items of a list. Any other value counts as a list of one, and null as an empty one."""
    if written is None or written.value is None:
        return []
    return written.items() if isinstance(written.value, list) else [written]
