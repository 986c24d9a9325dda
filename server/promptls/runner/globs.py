"""Globs as GenAIScript spells them: `*`, `?`, `[a-z]`, `**` and `{a,b}`.

The standard library matches each name. This adds `{a,b}`, and a `**` that obeys `.gitignore`.
pathspec does not serve: it lacks braces, and a pattern with many stars makes it hang. wcmatch would
replace only `_fits` and `_alternatives`, at the price of two more dependencies.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from glob import iglob
from itertools import product
from math import prod
from pathlib import Path

from promptls.analysis import discovery
from promptls.runner.source import RunError
from promptls.text.files import absolute
from promptls.text.wording import code

_MAX_ALTERNATIVES = 1024


def is_glob(name: str) -> bool:
    return name.startswith("!") or any(character in name for character in "*?[{")


def fixed_part(glob: str) -> str:
    """The path before the first name that has a wildcard."""
    path = Path(glob)
    return str(next(each for each in (path, *path.parents) if not is_glob(str(each))))


def matches(filename: str, globs: Iterable[str]) -> bool:
    """A glob with no slash matches in any folder."""
    names = Path(filename).parts
    return any(
        _fits(names if "/" in each or os.sep in each else names[-1:], Path(each).parts)
        for glob in globs
        for each in _alternatives(glob)
    )


def selects(globs: Sequence[str], relative: Path) -> bool:
    """Matches from the root, unlike `matches`. A glob that starts with `!` leaves files out."""
    wanted = [f"./{glob}" for glob in globs if not glob.startswith("!")]
    left_out = [f".{glob}" if glob.startswith("/") else glob for glob in unwanted(globs)]
    # A path such as `[id].tsx` also stands for itself.
    is_named = any(Path(each) == relative for glob in wanted for each in _alternatives(glob))
    return (is_named or matches(str(relative), wanted)) and not matches(str(relative), left_out)


def unwanted(globs: Iterable[str]) -> list[str]:
    return [glob[1:] for glob in globs if glob.startswith("!")]


def expand(glob: str, folder: Path, keeps_ignored: bool = False) -> list[Path]:
    """The files of a glob or folder, sorted. A folder or a `**` skips what git ignores."""
    if os.path.isdir(folder / glob):
        glob, folder = "**", folder / glob
    found: set[Path] = set()
    for pattern in _alternatives(glob):
        if "**" in pattern:
            found.update(_search_in_depth(pattern, folder, keeps_ignored))
        else:
            found.update(absolute(folder / name) for name in iglob(pattern, root_dir=folder))
    return sorted(filter(os.path.isfile, found))


def files_named(name: str, folder: Path) -> list[Path]:
    """The file of this name, even if that holds `[` or `{`, or else the files that it matches."""
    path = absolute(folder / name)
    return [path] if os.path.isfile(path) else expand(name, folder)


def _search_in_depth(pattern: str, folder: Path, keeps_ignored: bool) -> Iterator[Path]:
    fixed = fixed_part(pattern)
    top = absolute(folder / fixed)
    rest = Path(pattern).relative_to(fixed).parts
    everything = (Path(parent, name) for parent, _, names in os.walk(top) for name in names)
    paths = everything if keeps_ignored else discovery.walk(top, is_wanted=lambda _: True)
    return (path for path in paths if _fits(path.relative_to(top).parts, rest))


def _fits(names: Sequence[str], pattern: Sequence[str]) -> bool:
    """Matches name by name, since one regex could backtrack for ever on a script's glob."""
    reached = {0}
    for step in pattern:
        if step == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatch(names[at], step)}
    return len(names) in reached


def _alternatives(glob: str) -> list[str]:
    """`*.{a,b}` as `*.a` and `*.b`."""
    pieces = re.split(r"\{([^{}]*)\}", glob)
    choices = [piece.split(",") if index % 2 else [piece] for index, piece in enumerate(pieces)]
    if prod(map(len, choices)) > _MAX_ALTERNATIVES:
        raise RunError(f"{code(glob)} has more than {_MAX_ALTERNATIVES:,} alternatives")
    return ["".join(choice) for choice in product(*choices)]
