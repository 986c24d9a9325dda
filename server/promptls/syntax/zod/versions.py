"""Which Zod an import stands for."""

import re

from promptls.syntax.javascript.manifests import Manifests
from promptls.syntax.javascript.values import External
from promptls.syntax.zod.tree import Version

ZOD_3: Version = (3, 25)
ZOD_4: Version = (4, 6)
_ZOD_4_INSIDE_3: Version = (4, 0)

_ONLY_4 = ("zod/v4", "zod/mini", "zod/v4-mini", "zod/v4/mini")
# Packages that export `z` among other things.
REEXPORTERS = ("genaiscript/runtime", "@genaiscript/runtime", "@hono/zod-openapi")
PACKAGES = frozenset({"zod", "zod/v3", *_ONLY_4, *REEXPORTERS})


def imported_as(package: External, manifests: Manifests) -> Version:
    if package.package == "zod/v3":
        return ZOD_3
    _, is_pinned, pin = package.span.text.partition("npm:zod@")
    version = _parse(pin if is_pinned else manifests.version("zod", package.source.path.parent))
    return _ZOD_4_INSIDE_3 if package.package in _ONLY_4 and version < (4,) else version


def _parse(wanted: str) -> Version:
    """The version that a fresh install of this range would give."""
    newest = wanted.rpartition("||")[2].strip().removeprefix("npm:zod@")
    match = re.match(r"([~^=v]?)(\d{1,4})(?:\.(\d{1,4})\.(\d{1,4}))?", newest)
    if not match:
        return ZOD_4
    operator, major, minor, patch = match.groups()
    if int(major) < 4:
        return ZOD_3
    if operator == "^" or minor is None:
        return ZOD_4
    return (int(major), int(minor), 9999 if operator == "~" else int(patch))
