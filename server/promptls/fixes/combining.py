"""Makes many fixes at once. A fix that overlaps another is left for the next round."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable

from promptls.fixes.plan import Addition, Container, FixPlan
from promptls.model.origin import Origin
from promptls.text.edits import Edit
from promptls.text.source import Source, Span


def combine(plans: Iterable[FixPlan]) -> tuple[list[Edit], int]:
    """The edits of all the plans that do not overlap, and the number of those plans."""
    chosen = _compatible(plans)
    changes: dict[Span, tuple[Container, list[Origin], list[Addition]]] = {}
    for plan in chosen:
        for container, entry in plan.removals:
            changes.setdefault(container.span, (container, [], []))[1].append(entry)
        for container, addition in plan.additions:
            changes.setdefault(container.span, (container, [], []))[2].append(addition)
    edits = [edit for plan in chosen for edit in plan.edits]
    # Nested YAML blocks end at the same offset, where the inner one's lines must come first.
    for span in sorted(changes, key=lambda span: -span.start):
        container, removed, added = changes[span]
        added.sort(key=lambda each: each.key == "additionalProperties")  # By custom, it is last.
        edits += container.add_and_remove(removed, added)
    return sorted(edits, key=lambda edit: (edit.span.start, edit.span.end)), len(chosen)


def _compatible(plans: Iterable[FixPlan]) -> list[FixPlan]:
    claims = _ReplacedSpans()
    new_entries: set[tuple[Span, str]] = set()
    chosen = []
    for plan in plans:
        spans = plan.replaced_spans()
        if new_entries.isdisjoint(plan.new_entries) and not any(map(claims.touch, spans)):
            chosen.append(plan)
            new_entries |= plan.new_entries
            for span in spans:
                claims.add(span, len(chosen))
    return [
        plan
        for owner, plan in enumerate(chosen, 1)
        if all(claims.owner(span) in (None, owner) for span in plan.containers())
    ]


class _ReplacedSpans:
    """Spans that do not overlap, each with the number of the plan that rewrites it."""

    def __init__(self) -> None:
        self._by_source: dict[Source, list[tuple[int, int, int]]] = defaultdict(list)

    def add(self, span: Span, owner: int) -> None:
        insort(self._by_source[span.source], (span.start, span.end, owner))

    def touch(self, span: Span) -> bool:
        return self._last_from(span.source, span.end)[0] >= span.start

    def owner(self, span: Span) -> int | None:
        """The plan that rewrites all of `span`."""
        end, owner = self._last_from(span.source, span.start)
        return owner if end >= span.end else None

    def _last_from(self, source: Source, offset: int) -> tuple[int, int]:
        """The end and owner of the last claim that starts at or before `offset`."""
        claims = self._by_source[source]
        index = bisect_right(claims, offset, key=lambda claim: claim[0])
        return claims[index - 1][1:] if index else (-1, 0)
