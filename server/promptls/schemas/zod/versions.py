"""Which version of Zod an import gets."""

import re

from promptls.languages.javascript.manifests import NEWEST, Manifests, release_of
from promptls.languages.javascript.parsing import parse
from promptls.languages.javascript.values import External
from promptls.schemas.zod.tree import Version
from promptls.text.source import Source

ZOD_3: Version = (3, 25)
ZOD_4: Version = (4, 6)
_ZOD_4_INSIDE_3: Version = (4, 0)

_ONLY_4 = ("zod/v4", "zod/mini", "zod/v4-mini", "zod/v4/mini")
# Packages that export `z` among other things.
_WITH_OWN_ZOD_3 = ("genkit", "genkit/beta", "@genkit-ai/core")
REEXPORTERS = ("genaiscript/runtime", "@genaiscript/runtime", "@hono/zod-openapi", *_WITH_OWN_ZOD_3)
PACKAGES = frozenset({"zod", "zod/v3", *_ONLY_4, *REEXPORTERS})
# This package works only with Zod 3: it makes an empty schema of anything from Zod 4.
_CONVERTER_OF_3 = "zod-to-json-schema"
_FIRST_AI_SDK_FOR_4 = (5,)


def imported_as(package: External, manifests: Manifests) -> Version:
    if package.package in ("zod/v3", *_WITH_OWN_ZOD_3):
        return ZOD_3
    _, is_pinned, pin = package.span.text.partition("npm:zod@")
    release = release_of(pin if is_pinned else manifests.version("zod", package.source.path.parent))
    if release == NEWEST and package.package not in _ONLY_4 and _needs_3(package.source, manifests):
        return ZOD_3
    if release < (4,):
        return _ZOD_4_INSIDE_3 if package.package in _ONLY_4 else ZOD_3
    return min(release, ZOD_4)


def _needs_3(source: Source, manifests: Manifests) -> bool:
    """Whether the file or its project uses something that works only with Zod 3."""
    folder = source.path.parent
    if release_of(manifests.version("ai", folder)) < _FIRST_AI_SDK_FOR_4:
        return True
    return _has_string(source, _CONVERTER_OF_3) or manifests.is_asked_for(_CONVERTER_OF_3, folder)


def _has_string(source: Source, text: str) -> bool:
    """Whether the text is in a string, as in an import. A comment does not count."""
    places = (found.span() for found in re.finditer(re.escape(text.encode()), source.data))
    nodes = (parse(source).root.descendant_for_byte_range(*place) for place in places)
    return any(node and node.type == "string_fragment" for node in nodes)
