"""The view of an expression that Python and JavaScript share. Libraries are read through it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from promptls.model.origin import Notation, Origin
from promptls.model.reasons import Parameter, depending_on
from promptls.model.traced import Traced
from promptls.model.values import Json, Unknown
from promptls.text.source import Span


class Language(StrEnum):
    PYTHON = "Python"
    JAVASCRIPT = "TypeScript"


class Expression(ABC):
    """Nothing is evaluated until it is asked for, so a prompt beside a schema costs nothing."""

    language: Language
    # True for a result of `items` that the list holds only if some condition is met.
    is_optional = False

    def __bool__(self) -> Literal[True]:
        """Lets a type checker see that `given and given.data()` is data or None."""
        return True

    @property
    @abstractmethod
    def span(self) -> Span:
        """The text that stands here, which may be only a name."""

    @property
    @abstractmethod
    def definition(self) -> Span:
        """The text that makes the value, which may be in another file."""

    @property
    @abstractmethod
    def key(self) -> Span | None:
        """The key or keyword under which it is written."""

    @abstractmethod
    def alternatives(self) -> list[Expression]:
        """Each value that conditions may choose, except null.

        `a if flag else None` gives `[a]`. Most expressions give just themselves.
        """

    @abstractmethod
    def member(self, key: str) -> Expression | None:
        """The member of an object or dictionary, if it may be there and is not null."""

    @abstractmethod
    def members(self) -> dict[str, Expression]:
        """All the members that may be there and whose keys are known."""

    @abstractmethod
    def items(self) -> list[Expression]:
        """All that a list may hold, or what an object holds under keys that are not known.

        Whatever cannot be seen appears as one unknown item.
        """

    @property
    @abstractmethod
    def is_object(self) -> bool:
        """True for an object or dictionary that the project's code builds."""

    @property
    @abstractmethod
    def is_list(self) -> bool: ...

    @property
    @abstractmethod
    def is_function(self) -> bool:
        """True for one that the project defines."""

    @property
    @abstractmethod
    def has_unknown_members(self) -> bool:
        """True for `{**load(), "a": 1}`, and for any value that is itself unknown."""

    @property
    @abstractmethod
    def comes_from_caller(self) -> bool:
        """True for a parameter with no value here, and for an object that spreads one."""

    @abstractmethod
    def parameters(self) -> set[Parameter]:
        """The parameters with no known value from which its unknown parts are computed."""

    @abstractmethod
    def spreads(self) -> list[Expression]:
        """The unknown values that are spread into an object, such as `load()` in `{**load()}`."""

    @abstractmethod
    def constant(self) -> Json:
        """The string, number, boolean or None that it certainly is, or else an `Unknown`."""

    @abstractmethod
    def chains(self) -> list[Chain]:
        """For each alternative that is not plain data, the calls and members that lead to it."""

    @abstractmethod
    def data(self) -> Traced:
        """The value as JSON. A part that conditions choose is a `Choice`."""

    @abstractmethod
    def result(self) -> Expression | None:
        """What it returns for unknown arguments, if it is one of the project's functions."""

    @abstractmethod
    def why_unknown(self) -> str:
        """Completes "This cannot be checked because …"."""

    def text(self) -> str | None:
        value = self.constant()
        return value if isinstance(value, str) else None

    def flag(self) -> bool | None:
        """Whether it is true, or None if that is not known."""
        value = self.constant()
        return None if isinstance(value, Unknown) else bool(value)

    def at(self, path: str) -> Expression | None:
        """A member of a member, as in `at("configuration.baseURL")`."""
        found: Expression | None = self
        for key in path.split("."):
            found = found.member(key) if found else None
        return found

    def implied(self, value: Json) -> Traced:
        """Data that nobody wrote, but that a library adds because of this expression."""
        return Traced(None, Origin(self.span, Notation.DERIVED, key=self.key)).derived(value)

    def unknown(self, reason: str = "") -> Traced:
        """Unknown data in place of this expression, which keeps the parameters behind it."""
        reason = depending_on(reason or self.why_unknown(), self.parameters)
        return self.implied(Unknown(reason, self.comes_from_caller))


class Arguments(NamedTuple):
    positional: Sequence[Expression] = ()
    # Python's keyword arguments, as one dictionary. JavaScript has none.
    keywords: Expression | None = None

    def get(self, position: int | None, keyword: str = "") -> Expression | None:
        """An argument that may be given and is not null."""
        if position is not None and position < len(self.positional):
            given = self.positional[position]
            return given if given.alternatives() else None
        return self.keywords.member(keyword) if self.keywords and keyword else None

    def options(self, position: int = 0) -> Expression | None:
        """Python's keyword arguments, or the object that JavaScript passes at `position`."""
        return self.keywords or self.get(position)

    def option(self, *paths: str, position: int = 0) -> Expression | None:
        """The first of the `options` that is set. Give each language's spelling."""
        options = self.options(position)
        return next(filter(None, map(options.at, paths)), None) if options else None


class Link(NamedTuple):
    """One step of a `Chain`: a member that is read or called."""

    # Empty for a call of a call's result. JavaScript's default import is called `default`.
    name: str
    # None unless it is called.
    arguments: Arguments | None = None


class Chain(NamedTuple):
    """The steps from a package to a value, such as `OpenAI(…)`, `responses`, `parse`."""

    # In JavaScript the import specifier, such as `zod/v4`. In Python the whole dotted name, such as
    # `openai.OpenAI`, and `links` then start with `openai` and `OpenAI`. Empty if it is unknown.
    package: str
    links: tuple[Link, ...] = ()
    # It starts at a parameter of which at most the type is known, so a caller could tell more.
    starts_at_parameter: bool = False
    # It passes through a class of the project that extends the library's.
    is_subclassed: bool = False
    # That class defines the last method itself.
    is_overridden: bool = False

    @property
    def name(self) -> str:
        return self.links[-1].name if self.links else ""

    @property
    def arguments(self) -> Arguments | None:
        return self.links[-1].arguments if self.links else None

    @property
    def first_call(self) -> Link | None:
        """Usually the constructor of a client."""
        return next((link for link in self.links if link.arguments is not None), None)

    def is_from(self, *packages: str) -> bool:
        """Submodules count too. A trailing `*` matches any ending, as in `langchain*`."""
        return any(is_in_package(self.package, each) for each in packages)

    def then(self, name: str, arguments: Arguments | None = None) -> Chain:
        return self._replace(links=(*self.links, Link(name, arguments)))

    def called(self, arguments: Arguments) -> Chain:
        if self.links and self.arguments is None:
            return self._replace(links=(*self.links[:-1], Link(self.name, arguments)))
        return self.then("", arguments)


def is_in_package(name: str, package: str) -> bool:
    if package.endswith("*"):
        return name.startswith(package[:-1])
    return name == package or name.startswith((f"{package}.", f"{package}/"))
