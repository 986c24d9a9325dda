"""Tells an evaluator what the declared libraries' helpers and constants stand for."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from promptls.frameworks.call import LibraryCall
from promptls.frameworks.library import ends_with, libraries, library_of, names_of
from promptls.languages.expression import Chain, Expression, Language
from promptls.languages.program import Program
from promptls.languages.words import WordIndex
from promptls.model.traced import Traced
from promptls.readers.code.candidates import call_names
from promptls.text.files import Loader

if TYPE_CHECKING:
    from promptls.languages.links import Links


def new_program(language: Language, loader: Loader, index: WordIndex) -> Program:
    if language is Language.PYTHON:
        from promptls.readers.code.python_program import new_program as for_python

        return for_python(loader, index)
    from promptls.readers.code.javascript_program import new_program as for_javascript

    return for_javascript(loader, index)


def new_links(program: Program, paths: Collection[Path], read: Callable[[Path], bytes]) -> Links:
    calls = call_names(program.language, libraries())
    if program.language is Language.PYTHON:
        from promptls.languages.python.links import PythonLinks

        return PythonLinks(paths, read, calls)
    from promptls.languages.javascript.links import JavaScriptLinks
    from promptls.languages.javascript.resolution import Resolver

    return JavaScriptLinks(paths, read, calls, Resolver(program.loader))


def modelled_packages(language: Language) -> list[str]:
    """These are known by name, even in a project that holds their source."""
    distinctive = (each for each in libraries() if not each.has_common_name)
    return [package for each in distinctive for package in each.packages(language)]


def helper_names(language: Language) -> set[str]:
    names = (
        n for each in libraries() for builds in each.builds for n in names_of(builds, language)
    )
    return {name.rpartition(".")[2] for name in names}


def built_by_helper(call: Expression, chain: Chain) -> Traced | None:
    """What a call of a declared helper, such as `zodResponseFormat(…)`, returns."""
    library = library_of(chain, call.language)
    if library is None or chain.arguments is None:
        return None
    for builds in library.builds:
        if any(ends_with(chain, name) for name in names_of(builds, call.language)):
            helper = LibraryCall(call.span, call, [chain], chain.arguments, lambda: call)
            built: Traced | None = library.function(builds.builder)(helper)
            return built
    return None
