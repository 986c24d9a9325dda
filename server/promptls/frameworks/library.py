"""How a library is declared."""

import os
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from promptls.languages.expression import Chain, Language

# Attributes that change how a reply comes back, but not what is sent.
_PASSED_THROUGH = ("with_raw_response", "with_streaming_response")


class Evidence(Enum):
    """What must show that a call is this library's."""

    PACKAGE = auto()  # The callee is traced to the library's package.
    IMPORT = auto()  # As PACKAGE, or the callee is unknown and its file imports the package.
    PROJECT = auto()  # As IMPORT, but any file of the project may be the one to import it.
    NAME = auto()  # The name is enough, since hardly any other code has such a method.


class Sends(NamedTuple):
    """Calls that send schemas."""

    # A function `(call: LibraryCall) -> Found`, as `module.name` within the library's package.
    reader: str
    # The calls in each language, separated by spaces. `responses.parse` matches any callee that
    # ends so, such as `client.responses.parse`.
    python: str = ""
    javascript: str = ""
    evidence: Evidence = Evidence.PACKAGE
    # The call only defines a tool or a format. It is checked unless another call sends the same
    # schema.
    is_definition: bool = False
    # The call also matches where a subclass overrides the method.
    may_be_overridden: bool = False
    # For a name as common as `run`: only files that spell one of these keywords are searched.
    keywords: str = ""
    # A pattern for the usual names of the object. If its origin is unknown, this decides between
    # the project's libraries that have a method of the same name.
    receivers: str = ""


class Builds(NamedTuple):
    """Helpers that return a part of a request, which the code may then take apart or change."""

    # A function `(call: LibraryCall) -> Traced | None`.
    builder: str
    python: str = ""
    javascript: str = ""


class TypedLiteral(NamedTuple):
    """A TypeScript type, such as `FunctionDeclaration`, whose objects exist only to be sent."""

    # A function `(literal: Expression, site: Span) -> Found`.
    reader: str
    type_name: str
    # The key that such an object must have, and all that it may have.
    key: str
    keys: tuple[str, ...]

    @property
    def is_told_by_key(self) -> bool:
        """True if the key alone identifies such an object, in either language, with no type."""
        return self.type_name == self.key


class Library(NamedTuple):
    title: str
    # The library's package under `frameworks`: pass `__name__`.
    module_name: str
    # The names that it is imported by. A trailing `*` matches any ending.
    python: tuple[str, ...] = ()
    javascript: tuple[str, ...] = ()
    # For the manual: what is read, and the versions that it was compared with.
    summary: str = ""
    sends: tuple[Sends, ...] = ()
    # Attributes that take schemas, as in `agent.tools = […]`. The reader gets the assigned value
    # as the only argument of a call.
    assigned: tuple[Sends, ...] = ()
    builds: tuple[Builds, ...] = ()
    typed_literals: tuple[TypedLiteral, ...] = ()
    # Python modules whose classes are sent as the dictionary of their arguments.
    data_classes: tuple[str, ...] = ()
    # Python names that stand for a missing argument, such as `NOT_GIVEN`.
    absent: tuple[str, ...] = ()
    # The package and name of each enum whose members' values are their names.
    string_enums: tuple[tuple[str, str], ...] = ()
    # The package and name of each JavaScript function that returns its argument unchanged.
    identity_functions: tuple[tuple[str, str], ...] = ()
    # True if projects often have a module of their own by this name. That module then wins.
    has_common_name: bool = False
    # True if calls missing from `sends` may take schemas too. Such a call is reported as unchecked
    # if it is given a format or tools.
    is_partly_read: bool = False
    # Calls of a partly read library whose schemas never reach a model.
    sends_nothing: tuple[str, ...] = ()
    # Python packages whose clients it monkey-patches. A call on one may be this library's.
    patches: tuple[str, ...] = ()

    def packages(self, language: Language) -> tuple[str, ...]:
        return self.python if language is Language.PYTHON else self.javascript

    def function(self, name: str) -> Callable[..., Any]:
        module, _, function = name.rpartition(".")
        found: Callable[..., Any] = getattr(import_module(f"{self.module_name}.{module}"), function)
        return found


def names_of(calls: Sends | Builds, language: Language) -> list[str]:
    return (calls.python if language is Language.PYTHON else calls.javascript).split()


def ends_with(chain: Chain, name: str) -> bool:
    wanted = name.split(".")
    names = [link.name for link in chain.links if link.name not in _PASSED_THROUGH]
    return names[-len(wanted) :] == wanted


@cache
def libraries() -> tuple[Library, ...]:
    return tuple(_declared())


def library_of(chain: Chain, language: Language) -> Library | None:
    """The library of the chain's package. If several list it, one that promptls reads wins."""
    return _library_of_package(chain.package, language)


@lru_cache(maxsize=4096)
def _library_of_package(package: str, language: Language) -> Library | None:
    owners = [each for each in libraries() if Chain(package).is_from(*each.packages(language))]
    return max(owners, key=lambda each: bool(each.sends), default=None)


def _declared() -> Iterator[Library]:
    with os.scandir(os.path.dirname(__file__)) as entries:
        names = sorted(each.name for each in entries if each.is_dir() and each.name[0] != "_")
    for name in names:
        package = import_module(f"{__package__}.{name}")
        yield from getattr(package, "LIBRARIES", ())
        if library := getattr(package, "LIBRARY", None):
            yield library
