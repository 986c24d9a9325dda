"""The calls that constrain a string, a number or a size."""

from math import isfinite

from promptls.languages.javascript.primitives import MAX_SAFE_INTEGER
from promptls.languages.javascript.unknowns import why_unknown
from promptls.languages.javascript.values import Object, RegExp
from promptls.model.values import Json, Unknown
from promptls.schemas.zod.arguments import ZodCall
from promptls.schemas.zod.tree import Check

_SHARED_FORMATS = {"email", "url", "uuid", "datetime", "date", "time", "duration", "emoji", "jwt"}
_SHARED_FORMATS |= {"cuid", "cuid2", "ulid", "nanoid", "base64", "base64url"}
# By major version.
FORMATS = {
    3: _SHARED_FORMATS | {"ip"},
    4: _SHARED_FORMATS
    | {"guid", "uuidv4", "uuidv6", "uuidv7", "httpUrl", "hostname", "ipv4", "ipv6", "cidrv4"}
    | {"xid", "ksuid", "e164", "hex", "lowercase", "uppercase"},
}
# The options that change which strings a format takes.
_FORMAT_OPTIONS = {
    "datetime": ("offset", "local", "precision"),
    "time": ("precision",),
    "ip": ("version",),
}
_UNMODELLED_OPTIONS = ("pattern", "version", "length", "position")
# Methods that change a string while it is parsed.
REWRITES = ("trim", "toLowerCase", "toUpperCase", "normalize", "slugify")

# Names such as `minLength` and `minimum` are the functions that Zod 4's `.check()` takes.
_SIZES = {"min": "min", "minLength": "min", "max": "max", "maxLength": "max", "length": "length"}
_BOUNDS = {name: name for name in ("gt", "gte", "lt", "lte", "multipleOf")}
_BOUNDS |= {"min": "gte", "minimum": "gte", "max": "lte", "maximum": "lte", "step": "multipleOf"}
_SIGNS = {"positive": "gt", "nonnegative": "gte", "negative": "lt", "nonpositive": "lte"}


def read_checks(kind: str, call: ZodCall) -> tuple[Check, ...] | None:
    """What the call adds to a schema of this kind. None if it is no check."""
    if kind == "number":
        return _number_checks(call)
    check = None
    if kind in ("string", "array", "set"):
        check = _size_check(call)
    if kind == "string":
        check = check or _string_check(call)
    return check and (check,)


def _size_check(call: ZodCall) -> Check | None:
    if call.name == "nonempty":
        return Check("min", 1, call.link)
    name = _SIZES.get(call.name)
    return Check(name, _number(call), call.link) if name else None


def _string_check(call: ZodCall) -> Check | None:
    name = call.name
    if name in FORMATS[call.version[0]]:
        return format_check(call)
    if name in REWRITES:
        return Check("rewrite", name, call.link)
    if name == "regex":
        regex = call.value(0)
        if isinstance(regex, RegExp):
            return Check(name, regex.pattern, call.link, {"flags": regex.flags})
        return Check(name, Unknown(why_unknown(regex)), call.link)
    if name in ("startsWith", "endsWith", "includes"):
        _refuse_unmodelled_options(call, 1)
        text = call.data(0)
        if not isinstance(text, str | Unknown):
            raise call.not_modelled()
        return Check(name, text, call.link)
    return None


def format_check(call: ZodCall) -> Check:
    names = _FORMAT_OPTIONS.get(call.name)
    if names is None:
        _refuse_unmodelled_options(call, 0)
        return Check("format", call.name, call.link)
    options = call.options(0, *names)
    if not all(isinstance(option, str | int | None) for option in options.values()):
        raise call.not_modelled()
    return Check("format", call.name, call.link, options)


def _refuse_unmodelled_options(call: ZodCall, index: int) -> None:
    options = call.value(index) if call.has(index) else None
    if isinstance(options, Object) and any(name in options.members for name in _UNMODELLED_OPTIONS):
        raise call.not_modelled()


def _number_checks(call: ZodCall) -> tuple[Check, ...] | None:
    name, link = call.name, call.link
    if name in _BOUNDS:
        return (Check(_BOUNDS[name], _number(call), link),)
    if name in _SIGNS:
        return (Check(_SIGNS[name], 0, link),)
    if name == "safe" and call.version[0] == 3:
        return Check("gte", -MAX_SAFE_INTEGER, link), Check("lte", MAX_SAFE_INTEGER, link)
    if name in ("int", "safe"):
        return (Check("range", "int", link),)
    if name == "finite":
        return (Check("range", name, link),) if call.version[0] == 3 else ()
    return None


def _number(call: ZodCall) -> Json:
    number = call.data(0)
    if isinstance(number, Unknown) or type(number) is int:
        return number
    if type(number) is float and isfinite(number):
        return number
    raise call.not_modelled()
