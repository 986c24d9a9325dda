"""The names of response formats, tools and schemas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from promptls.model.finding import Anchor, Finding, Related, Severity, token
from promptls.model.intents import Fix, ReplaceValue, SetMember
from promptls.model.request import Delivery, Request, Role
from promptls.model.traced import Traced
from promptls.model.values import Unknown, lacks
from promptls.providers.profiles import NameRule, Profile, Support
from promptls.rules.node import RuleResult
from promptls.rules.objection import Objection, sentences
from promptls.rules.target_profiles import Restriction, profile_for
from promptls.text.wording import code

_DEFAULT = NameRule()


def check(request: Request, providers: tuple[str, ...]) -> Iterator[RuleResult]:
    if request.role is Role.BARE:
        return
    name, envelope = request.name, request.envelope
    if name and isinstance(name.value, Unknown):
        message = f"The name cannot be checked because {name.value.reason}"
        yield Finding.on(name, "unresolved-schema", Severity.INFO, message)
    elif name:
        yield from _invalid(name, request, providers)
    elif envelope and isinstance(envelope.value, dict) and lacks(envelope.value, "name"):
        yield from _missing(envelope, request, providers)
    elif request.default_name and request.delivery not in (Delivery.PROMPT, Delivery.NONE):
        yield from _invalid(request.schema.derived(request.default_name), request, providers)


def _rules(request: Request, providers: tuple[str, ...]) -> list[tuple[Profile | None, NameRule]]:
    """Each provider's rule for the name. The profile is None where the default rule applies."""
    if request.role is Role.NAMED or not providers:
        return [(None, _DEFAULT)]
    kind = "tool" if request.role is Role.TOOL else "response"
    rules = []
    for provider in providers:
        profile = profile_for(request, provider)
        if rule := profile.names.get(kind, _DEFAULT):
            rules.append((profile if rule.fact.support.rank else None, rule))
    return rules


def _invalid(name: Traced, request: Request, providers: tuple[str, ...]) -> Iterator[RuleResult]:
    value, rules = name.value, _rules(request, providers)
    for profile, rule in rules:
        fault = name_problem(value, rule) if isinstance(value, str) else "A name must be a string"
        if not fault:
            continue
        fix, advice = None, fault
        if isinstance(value, str) and value.strip():
            better = valid_name(value, min(each.length for _, each in rules), request.role)
            advice = sentences(fault, f"Write {code(better)}")
            if request.name:
                # Code finds a tool, and a prompt finds a schema, by its name.
                is_safe = request.role is Role.RESPONSE
                fix = Fix(f"Rename to {code(better)}", ReplaceValue(better), is_safe)
        what = f"the name {code(value)}" if value and isinstance(value, str) else "this name"
        if profile:
            restrictions = (Restriction(profile, rule.fact._replace(always=True)),)
            yield Objection("invalid-name", name, restrictions, what, advice, fix=fix)
        elif not any(other for other, _ in rules):
            message = sentences(f"T{what[1:]} is not valid", advice)
            # A server with no profile may well take a name that the known providers refuse.
            is_doubtful = not providers and isinstance(value, str) and value
            severity = Severity.WARNING if is_doubtful else Severity.ERROR
            yield Finding.on(name, "invalid-name", severity, message, fix=fix)


def _missing(
    envelope: Traced, request: Request, providers: tuple[str, ...]
) -> Iterator[RuleResult]:
    fix = None
    if request.role is Role.RESPONSE:
        title = request.schema.get("title")
        wanted = title.value if title and isinstance(title.value, str) else ""
        name = valid_name(wanted, _DEFAULT.length, request.role)
        fix = Fix(f"Name it {code(name)}", SetMember("name", name), is_safe=True)
    rules = [(profile, rule) for profile, rule in _rules(request, providers) if rule.is_required]
    restrictions = tuple(
        Restriction(each, rule.fact._replace(always=True)) for each, rule in rules if each
    )
    is_doubted = all(each.support is not Support.REJECTED for each in restrictions)
    # Whatever else a provider allows, a model cannot call a tool that has no name.
    if restrictions and not (is_doubted and request.role is Role.TOOL):
        what = f"a {request.role} without a name"
        yield Objection("missing-name", envelope, restrictions, what, "Add a `name`", fix=fix)
    elif not providers and request.role is Role.RESPONSE:
        message = "Most providers need a `name` in a response format, though this server may not"
        yield Finding.on(envelope, "missing-name", Severity.WARNING, message, fix=fix)
    elif rules:
        message = f"A {request.role} needs a `name`"
        yield Finding.on(envelope, "missing-name", Severity.ERROR, message, fix=fix)


def name_problem(name: str, rule: NameRule) -> str:
    """A sentence about the part of `rule` that `name` breaks, if it breaks any."""
    if not name:
        return "A name cannot be empty"
    if not _pattern(rule.characters).fullmatch(name):
        return f"A name may hold only {_list_characters(rule.characters)}"
    if rule.first and not _pattern(rule.first).match(name):
        return f"A name must start with one of {_list_characters(rule.first)}"
    if len(name) > rule.length:
        return f"It has {len(name):,} characters, and the most is {rule.length}"
    return ""


def valid_name(name: str, length: int, role: Role) -> str:
    """A name like `name` that every provider accepts."""
    from unicodedata import combining, normalize

    unaccented = "".join(each for each in normalize("NFKD", name) if not combining(each))
    words = re.findall(f"[{_DEFAULT.characters}]+", unaccented)
    better = "_".join(words) or role.name.lower()
    if role is Role.TOOL and not re.match("[A-Za-z_]", better):
        better = f"_{better}"
    return better[:length]


@cache
def _pattern(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{characters}]+")


def _list_characters(characters: str) -> str:
    return code(" ".join(re.findall(r"\w-\w|.", characters)))


class TakenNames:
    """The names that each API call has taken."""

    def __init__(self) -> None:
        self._first: dict[tuple[object, Role, str], Traced] = {}

    def add(self, request: Request) -> Iterator[Finding]:
        name, role = request.name, request.role
        if not (name and request.batch and role in (Role.TOOL, Role.NAMED)):
            return
        if isinstance(name.value, str) and name.value:
            first = self._first.setdefault((request.batch, role, name.value), name)
            if first.origin.use != name.origin.use:
                message = f"Another {role} is already named {code(name.value)}. Rename one of them"
                other = Related(token(first.origin, Anchor.VALUE), f"The other {role}")
                span = name.origin.use.first_line()
                yield Finding("duplicate-name", Severity.ERROR, message, span, name, None, (other,))
