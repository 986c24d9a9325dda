"""Turns a finding's intent into edits, in the notation in which its subject was written.

A fix leaves all other text as it is, and new text follows the style around it. A writer that cannot
be sure of its result raises `Declined`, and no fix is offered. Installed packages are never edited.
"""

from collections.abc import Iterable
from contextlib import suppress

from promptls.fixes import literals
from promptls.fixes.combining import combine
from promptls.fixes.comments import comments_in
from promptls.fixes.plan import Declined, FixPlan, is_installed
from promptls.languages.yaml_string import EmbeddedOrigin, StringContent
from promptls.model.finding import Finding
from promptls.model.intents import Intent, MoveToDescription, RemoveIgnoredRules, RequireAsNullable
from promptls.model.origin import Notation
from promptls.model.traced import Traced
from promptls.text.edits import Edit


def can_fix(finding: Finding) -> bool:
    return _plan(finding) is not None


def edits_for(finding: Finding) -> list[Edit] | None:
    """The edits of the finding's fix, which may be in an imported file. None if it is declined."""
    return edits_for_many([finding])[0] or None


def edits_for_many(findings: Iterable[Finding]) -> tuple[list[Edit], int]:
    """The edits of all the fixes that can be made at once, and how many fixes those are."""
    return _edits(map(_plan, findings))


def edits_for_intent(intent: Intent, subject: Traced) -> list[Edit]:
    """For a change that no finding asks for. Empty if it is declined."""
    return _edits([_plan_for(intent, subject)])[0]


def ignore_line(finding: Finding) -> Edit | None:
    """Adds or extends a comment that silences the finding. None if no comment can stand there."""
    from promptls.fixes.ignore import ignore_edits

    return next(iter(ignore_edits([finding]).edits), None)


def _edits(plans: Iterable[FixPlan | None]) -> tuple[list[Edit], int]:
    edits, count = combine(filter(None, plans))
    return [_in_file(edit) for edit in edits], count


def _plan(finding: Finding) -> FixPlan | None:
    if finding.fix is None:
        return None
    intent = finding.fix.intent
    if not isinstance(intent, RemoveIgnoredRules):
        return _plan_for(intent, finding.subject)
    from promptls.fixes.ignore import without_rules

    plan = FixPlan()
    with suppress(Declined):
        plan.edits.append(without_rules(finding.span, intent.names))
    return _if_allowed(plan)


def _plan_for(intent: Intent, subject: Traced | None) -> FixPlan | None:
    plan = FixPlan()
    try:
        _write(plan, intent, _source_of(subject))
    except Declined:
        return None
    return None if _deletes_comment(plan) else _if_allowed(plan)


def _deletes_comment(plan: FixPlan) -> bool:
    # A comment that moves may get another indentation, so it is compared line by line.
    return any(
        not any(all(line.strip() in edit.text for line in lines) for edit in plan.edits)
        for span in plan.replaced_spans()
        for lines in (comment.text.splitlines() for comment in comments_in(span))
    )


def _if_allowed(plan: FixPlan) -> FixPlan | None:
    paths = {span.source.path for span in plan.spans()}
    return plan if paths and not any(map(is_installed, paths)) else None


def _source_of(subject: Traced | None) -> Traced:
    # A part that a rewrite generated has no source text to edit.
    if not subject or subject.origin is not subject.written.origin:
        raise Declined
    return (subject.origin.inner if isinstance(subject.origin, EmbeddedOrigin) else subject).written


def _write(plan: FixPlan, intent: Intent, subject: Traced) -> None:
    # Whether a property is required is written in its object, so the object's notation decides.
    is_property = isinstance(intent, RequireAsNullable)
    notation = (subject.parent if is_property and subject.parent else subject).origin.notation
    if isinstance(intent, MoveToDescription) and subject.parent:
        # A constraint in a dict that Pydantic sends may belong in the description of a `Field`.
        description = subject.parent.get("description")
        if description and description.origin.notation is Notation.PYDANTIC:
            notation = Notation.PYDANTIC
    if notation is Notation.ZOD:
        from promptls.fixes import zod

        zod.write(plan, intent, subject)
    elif notation is Notation.PYDANTIC:
        from promptls.fixes import pydantic

        pydantic.write(plan, intent, subject)
    else:
        literals.write(plan, intent, subject)


def _in_file(edit: Edit) -> Edit:
    source = edit.span.source
    return source.outer_edit(edit) if isinstance(source, StringContent) else edit
