"""Guessing which keyword a misspelt key stands for."""

from collections.abc import Collection
from functools import lru_cache

from promptls.providers.profiles.keywords import KEYWORDS
from promptls.text.wording import closest

# Keywords of OpenAPI, of editors and of validators, which resemble JSON Schema's own.
_FOREIGN = frozenset(
    {"nullable", "example", "discriminator", "propertyOrdering", "propertyOrder", "id", "links"}
    | {
        "enumNames",
        "enumDescriptions",
        "enumItemLabels",
        "markdownDescription",
        "deprecatedMessage",
    }
    | {"deprecationMessage", "errorMessage", "errorMessages", "defaultSnippets", "tsType", "typeof"}
    | {"formatMinimum", "formatMaximum", "formatExclusiveMinimum", "formatExclusiveMaximum"}
    | {"patternRequired", "allRequired", "anyRequired", "oneRequired", "defaultProperties"}
    | {"comment", "note", "optional", "uiType", "$data", "$type"}
)
_DOLLAR_KEYWORDS = tuple(keyword for keyword in KEYWORDS if keyword.startswith("$"))
# Past this many candidates, guessing would cost more than the whole check.
_MAX_CANDIDATES = 200


def _normalized(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "").replace("$", "").strip()


_BY_NORMALIZED_NAME = {_normalized(keyword): keyword for keyword in KEYWORDS} | {
    "desc": "description",
    "props": "properties",
    "property": "properties",
    "minlen": "minLength",
    "maxlen": "maxLength",
    "min": "minimum",
    "max": "maximum",
}


def closest_among_few(word: str, known: Collection[str], similarity: float = 0.75) -> str | None:
    return closest(word, known, similarity) if 0 < len(known) <= _MAX_CANDIDATES else None


@lru_cache(maxsize=1024)
def meant_keyword(key: str) -> str | None:
    """The keyword that `key` is probably a misspelling of, if any."""
    if key in KEYWORDS or key in _FOREIGN or key.startswith(("x-", "_")):
        return None
    if key.startswith(("$", "@")):
        # Other tools mark their own keywords so, as with Angular's `$default` and JSON-LD's `@id`.
        return closest_among_few(key, _DOLLAR_KEYWORDS, similarity=0.8) if key[0] == "$" else None
    if keyword := _BY_NORMALIZED_NAME.get(_normalized(key)):
        return keyword
    similar = [each for each in KEYWORDS if abs(len(each) - len(key)) <= 2 and len(each) > 3]
    anagrams = (each for each in similar if sorted(each) == sorted(key))
    return next(anagrams, None) or closest_among_few(key, similar, similarity=0.8)
