"""A place that may send a schema, and what reading it gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from promptls.languages.contexts import CallContext, Site
from promptls.languages.expression import Expression
from promptls.languages.program import Program
from promptls.model.finding import Finding
from promptls.model.origin import Notation, Origin
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Unknown
from promptls.text.source import Span


class Rank(IntEnum):
    """How certain it is that a schema is sent. If one is found twice, the lowest rank wins."""

    # A call of a library sends it.
    CALL = auto()
    # It defines something that a call may send later, such as a tool.
    DEFINITION = auto()
    # It is in a request body that goes to an HTTP client or is turned into JSON.
    POSTED_BODY = auto()
    # It is in a request body that is not seen to be sent.
    BODY = auto()
    # It is in a response format or a tool that stands outside any request body.
    FORMAT = auto()
    # Only the method's name suggests a model's API. Twilio has a `messages.create` too.
    NAME_ONLY = auto()


class SiteReading(NamedTuple):
    """What one sender sends in one context."""

    items: Iterable[Request | Finding] = ()
    rank: Rank = Rank.CALL
    # Options with members that cannot be seen and may hold a schema, as in `create(**kwargs)`.
    incomplete_options: Expression | None = None
    # Unknown values that decide the provider, such as a `client` parameter.
    provider_unknowns: Sequence[Expression] = ()
    library: str = ""


class Sender(NamedTuple):
    """A place that may send a schema, and the function that reads it."""

    site: Site
    read: Callable[[Program, CallContext, Site], list[SiteReading]]


def with_library(items: Iterable[Request | Finding], title: str) -> list[Request | Finding]:
    return [e._replace(library=title) if isinstance(e, Request) else e for e in items]


def unchecked(span: Span, reason: str, library: str = "", role: Role = Role.RESPONSE) -> Request:
    """A note: a request whose schema is unknown. `reason` is shown to the user."""
    schema = Traced(Unknown(reason), Origin(span, Notation.DERIVED))
    return Request(role, Delivery.GUIDANCE, schema, span, library=library)
