"""The values of `format`, where jsonschema's own check passes bad data or rejects good data."""

import re
from collections.abc import Callable
from urllib.parse import quote

import regress
from jsonschema import Draft202012Validator, FormatChecker

_BUILT_IN: FormatChecker = Draft202012Validator.FORMAT_CHECKER
FORMATS = FormatChecker(())
FORMATS.checkers.update(_BUILT_IN.checkers)

_HOUR, _MINUTE = "([01][0-9]|2[0-3])", "([0-5][0-9])"
_TIME = rf"{_HOUR}:{_MINUTE}:([0-5][0-9]|60)(?:\.[0-9]+)?(?:[Zz]|([+-]){_HOUR}:{_MINUTE})"
_LAST_MINUTE = 24 * 60 - 1
# ISO 8601's, which is what people and Zod mean. Unlike RFC 3339's, it allows `PT0.5S` and `P1Y2D`.
_DURATION = (
    r"P(?:\d+W|(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?)"
)
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LABEL = r"(?!-)[a-zA-Z0-9-]{1,63}(?<!-)"
_HOSTNAME = rf"(?=.{{1,253}}\Z){_LABEL}(?:\.{_LABEL})*"
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]++"
_EMAIL = rf'(?:{_ATOM}(?:\.{_ATOM})*+|"(?:[^"\\]|\\.)*+")@(?:{_HOSTNAME}|\[(IPv6:)?(.+)\])'
_ASCII = bytes(range(128))


def _match(pattern: str, text: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, text, re.ASCII)


def _is_time(text: str) -> bool:
    match = _match(_TIME, text)
    if match is None or match[3] != "60":
        return match is not None
    # A leap second ends a day in UTC.
    hour, minute, _, sign, hours, minutes = match.groups("0")
    offset = (int(hours) * 60 + int(minutes)) * (-1 if sign == "-" else 1)
    return (int(hour) * 60 + int(minute) - offset) % (24 * 60) == _LAST_MINUTE


def _is_date_time(text: str) -> bool:
    return (
        text[10:11] in ("T", "t") and _BUILT_IN.conforms(text[:10], "date") and _is_time(text[11:])
    )


def _is_email(text: str) -> bool:
    match = _match(_EMAIL, text)
    if match and match[2]:
        return _BUILT_IN.conforms(match[2], "ipv6" if match[1] else "ipv4")
    return match is not None


def _is_hostname(text: str) -> bool:
    has_punycode = "xn--" in text.lower()
    return bool(_match(_HOSTNAME, text)) and (
        not has_punycode or _BUILT_IN.conforms(text, "idn-hostname")
    )


def _is_uri(text: str, name: str) -> bool:
    return not text.endswith("\n") and _BUILT_IN.conforms(text, name)


def _is_iri(text: str, name: str) -> bool:
    """An IRI is a URI once all that is not ASCII has been escaped."""
    return _is_uri(quote(text, _ASCII), name)


def _add(name: str, fits: Callable[[str], object]) -> None:
    FORMATS.checks(name, regress.RegressError)(
        lambda data: not isinstance(data, str) or bool(fits(data))
    )


_add("time", _is_time)
_add("date-time", _is_date_time)
_add("duration", lambda text: _match(_DURATION, text))
_add("uuid", lambda text: _match(_UUID, text))
_add("email", _is_email)
_add("hostname", _is_hostname)
_add("regex", lambda text: regress.Regex(text, "u"))
_add("uri", lambda text: _is_uri(text, "uri"))
_add("uri-reference", lambda text: _is_uri(text, "uri-reference"))
_add("iri", lambda text: _is_iri(text, "uri"))
_add("iri-reference", lambda text: _is_iri(text, "uri-reference"))
