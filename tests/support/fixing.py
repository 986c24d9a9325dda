"""Tests of fixes, as the text before and the text after."""

import textwrap

from promptls import fixes
from promptls.analysis.fixing import fix
from promptls.text.edits import apply_edits
from support.markers import DEFAULT_NAME, PROJECT, project


def fixed_text(text, name=DEFAULT_NAME, unsafe=True, **settings):
    """All of the files after `check --fix`, in the form in which `text` gives them."""
    analysis, path = project(text, name, **settings)
    buffers = fix(analysis, [path], unsafe=unsafe).analysis.files.buffers
    if len(buffers) == 1:
        return buffers[path].text
    return "".join(f"//- {p.relative_to(PROJECT).as_posix()}\n{s.text}" for p, s in buffers.items())


def check_fix(before, after, name=DEFAULT_NAME, **settings):
    """Asserts that fixing gives `after`, and that nothing is then left to fix."""
    after = textwrap.dedent(after).removeprefix("\n")
    assert fixed_text(before, name, **settings) == after
    assert fixed_text(after, name, **settings) == after


def check_declined(text, rule, name=DEFAULT_NAME, **settings):
    """Asserts that the rule has a fix in mind, and that it is not written."""
    analysis, path = project(text, name, **settings)
    findings = [each for each in analysis.check(path).findings if each.rule == rule and each.fix]
    assert findings
    assert [fixes.edits_for(each) for each in findings] == [None] * len(findings)


def with_ignore(text, rule, name=DEFAULT_NAME, **settings):
    """The file after the rule's first finding is ignored, or None if it cannot be."""
    analysis, path = project(text, name, **settings)

    def findings():
        return [each for each in analysis.check(path).findings if each.rule == rule]

    first, *others = findings()
    edit = fixes.ignore_line(first)
    if edit is None:
        return None
    source = analysis.files.buffers[path] = apply_edits(edit.span.source, [edit])
    assert len(findings()) <= len(others)
    return source.text
