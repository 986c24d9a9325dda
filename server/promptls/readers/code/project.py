"""What a whole project sends, file by file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterable
from functools import partial
from pathlib import Path

from promptls.languages.contexts import Site
from promptls.languages.program import Program
from promptls.model.finding import Finding
from promptls.model.request import Guess, Reading, Request
from promptls.readers.code.candidates import Candidate
from promptls.readers.code.duplicates import without_called_partials, without_superseded
from promptls.readers.code.found_item import FoundItem
from promptls.readers.code.senders import sent_to
from promptls.readers.code.senders.search import senders_by_file
from promptls.readers.code.senders.sender import Rank
from promptls.readers.code.wrappers.lost_schemas import with_notes_on_callers
from promptls.readers.code.wrappers.path_limit import PathLimit
from promptls.readers.code.wrappers.search import WrapperSearch
from promptls.text.source import Span

_CHOOSE_PROVIDER_ADVICE = "Say which is meant with a `promptls: sent-to[…]` comment on the call"
_OTHER_BRANCH_ADVICE = "That matters only if the wrapper can take this branch with this schema"


def read_project(
    program: Program, files: dict[Path, Candidate], wrapper_files: set[Path]
) -> Generator[None, None, dict[Path, Reading]]:
    """What each file sends through the calls in `files`. Wrappers are added to `wrapper_files`.

    It pauses after each small step, so that a server can do other work.

    All steps are remembered until a file that they rest on changes, so a second reading is quick.
    """
    found: list[FoundItem] = []
    calls: dict[Span, Site] = {}
    open_to_callers: set[Site] = set()
    limit = PathLimit(program)
    for senders in senders_by_file(program, files):
        yield
        for sender in senders:
            search = WrapperSearch(program, sender, limit)
            sent = yield from search.run()
            found += sent
            wrapper_files |= search.wrapper_files
            if search.wrapper_files or program.has_read_registry:
                open_to_callers.add(sender.site)
            calls |= search.calls if any(each.request for each in sent) else {}
    kept = without_called_partials(program, without_superseded(found), calls)
    kept = yield from with_notes_on_callers(program, kept, calls, limit)
    by_file: defaultdict[Path, list[Request | Finding]] = defaultdict(list)
    self_contained: defaultdict[Path, list[Request]] = defaultdict(list)
    for each in _with_choices_as_guesses(kept):
        by_file[each.site.source.path].append(each.item)
        if each.request and each.rank is Rank.CALL and each.sender not in open_to_callers:
            self_contained[each.site.source.path].append(each.request)
    commented = [path for path, candidate in files.items() if candidate.may_have_comment]
    for warning in sent_to.unused(program, commented, _places_passed([*found, *kept], calls)):
        by_file[warning.span.source.path].append(warning)
    return {
        path: _reading(program, path, items)._replace(self_contained=self_contained[path])
        for path, items in by_file.items()
    }


def _places_passed(found: list[FoundItem], calls: Iterable[Span]) -> set[Span]:
    """Where a schema is written, and each call on its way."""
    requests = [each.item for each in found if isinstance(each.item, Request)]
    return {*calls, *(span for each in requests for span in (each.site, each.schema.origin.span))}


def _with_choices_as_guesses(found: list[FoundItem]) -> Iterable[FoundItem]:
    """Marks requests as guesses if an unknown condition picks among a wrapper's branches.

    `if use_claude: … else: …` sends one schema to either of two providers. That becomes one
    request, with the other as its alternative.
    """
    branches: defaultdict[object, list[Request]] = defaultdict(list)
    for each in found:
        if isinstance(each.item, Request) and each.is_conditional:
            branches[each.site, each.schema_key].append(each.item)
    for each in found:
        request = each.item
        if not isinstance(request, Request) or not each.is_conditional:
            yield each
            continue
        first, *others = group = branches[each.site, each.schema_key]
        is_one_provider = len({branch.provider for branch in group}) == 1
        throwing = [branch for branch in group if branch.rewrite and branch.rewrite.always_throws]
        if is_one_provider and request in throwing and len(throwing) < len(group):
            working = tuple(branch for branch in group if branch not in throwing)
            yield each._replace(item=request._replace(guess=Guess(working, _OTHER_BRANCH_ADVICE)))
        elif is_one_provider:
            yield each
        elif request is first:
            others += (way for branch in group if branch.guess for way in branch.guess.alternatives)
            yield each._replace(
                item=first._replace(guess=Guess(tuple(others), _CHOOSE_PROVIDER_ADVICE))
            )


def _reading(program: Program, path: Path, items: list[Request | Finding]) -> Reading:
    requests = [each for each in items if isinstance(each, Request)]
    requests.sort(key=lambda each: each.site.start)
    paths = {path}.union(*(each.through for each in requests))
    sources = filter(None, map(program.loader.find, sorted(paths)))
    source = program.loader.find(path)
    return Reading(
        requests,
        [each for each in items if isinstance(each, Finding)],
        referent=partial(program.referent, source) if source else None,
        broken_statements=[span for each in sources for span in program.broken_statements(each)],
    )
