"""Telling what a word was meant to be."""

from collections.abc import Collection
from functools import lru_cache

from promptls.model.finding import Anchor
from promptls.profiles.keywords import KEYWORDS
from promptls.rules.meta_schema import kind_of
from promptls.rules.node import Node
from promptls.rules.objection import Objection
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
# Past this many candidates, guessing would cost more than the whole check.
_MOST_CANDIDATES = 200


def _plain(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "").replace("$", "").strip()


_BY_PLAIN_FORM = {_plain(keyword): keyword for keyword in KEYWORDS} | {
    "desc": "description",
    "props": "properties",
    "property": "properties",
    "minlen": "minLength",
    "maxlen": "maxLength",
    "min": "minimum",
    "max": "maximum",
}


def likeliest(word: str, known: Collection[str], similarity: float = 0.75) -> str | None:
    return closest(word, known, similarity) if 0 < len(known) <= _MOST_CANDIDATES else None


@lru_cache(maxsize=1024)
def meant_keyword(key: str) -> str | None:
    if key in KEYWORDS or key in _FOREIGN or key.startswith(("x-", "_")):
        return None
    if keyword := _BY_PLAIN_FORM.get(_plain(key)):
        return keyword
    anagrams = (each for each in KEYWORDS if len(each) > 3 and sorted(each) == sorted(key))
    similar = [each for each in KEYWORDS if abs(len(each) - len(key)) <= 2 and len(each) > 3]
    return next(anagrams, None) or likeliest(key, similar, similarity=0.8)


def misspellings(node: Node) -> dict[str, str]:
    """The keys that stand for a keyword which the object lacks, by that keyword."""
    return {
        keyword: key
        for key, value in node.value.items()
        if (keyword := meant_keyword(key))
        and keyword not in node.whole
        and kind_of(keyword, node.shape.draft).fits(value)
    }


def for_want_of(keywords: tuple[str, ...], node: Node, objection: Objection) -> Objection:
    """`objection`, moved to the key that was meant as one of the missing keywords, if any was."""
    for keyword, key in misspellings(node).items():
        if keyword in keywords:
            return objection._replace(rule="misspelt-keyword", subject=node[key], anchor=Anchor.KEY)
    return objection
