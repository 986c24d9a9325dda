"""What one provider accepts."""

from typing import NamedTuple

from promptls.providers.profiles.terms import Feature, Limit, Support

# Among keywords or formats, stands for all that are not named.
OTHERS = "*"


class Fact(NamedTuple):
    support: Support
    # The address of a public page.
    source: str = ""
    note: str = ""
    # It holds outside strict mode too.
    always: bool = False
    # The verb for messages, where "ignores" would be wrong.
    verb: str = ""


class NameRule(NamedTuple):
    """What a name must look like. The defaults apply unless a profile says otherwise."""

    # Both are the inside of a regular expression's character class.
    characters: str = "A-Za-z0-9_-"
    first: str = ""
    length: int = 64
    is_required: bool = True
    # What happens to a name that breaks the rule.
    fact: Fact = Fact(Support.UNKNOWN)


_NO_FACT = Fact(Support.UNKNOWN)


class Profile:
    """Filled in by `load`, and never changed afterwards."""

    def __init__(self, name: str, title: str, checked: str, family: str) -> None:
        self.name = name
        self.title = title
        # When the facts were last compared with their sources.
        self.checked = checked
        # The profile that this one extends, or its own name. A library's rewrite of a schema is
        # the same for all the profiles of a family.
        self.family = family
        self.keywords: dict[str, Fact] = {}
        self.formats: dict[str, Fact] = {}
        self.features: dict[Feature, Fact] = {}
        # For each limit, the counts above which a fact holds.
        self.limits: dict[Limit, dict[int, Fact]] = {}
        # For a `response`, a `tool`, a top-level `parameter` and a nested `property`. None where
        # the request has no place for a name.
        self.names: dict[str, NameRule | None] = {}
        # Whether a response format is enforced whatever its `strict` says.
        self.ignores_strict_flag = False

    def __repr__(self) -> str:
        return f"Profile({self.name!r})"

    def keyword(self, keyword: str) -> Fact:
        return self.keywords.get(keyword) or self.keywords.get(OTHERS, _NO_FACT)

    def format(self, name: str) -> Fact:
        """For a string with this `format`, counting what is said of the keyword itself."""
        own = self.formats.get(name) or self.formats.get(OTHERS, _NO_FACT)
        return max(own, self.keyword("format"), key=lambda fact: fact.support.rank)

    def feature(self, feature: Feature) -> Fact:
        return self.features.get(feature, _NO_FACT)

    def exceeded(self, limit: Limit, count: int) -> tuple[int, Fact] | None:
        """The highest threshold that `count` is above."""
        passed = [entry for entry in self.limits.get(limit, {}).items() if count > entry[0]]
        return max(passed, default=None)

    @property
    def needs_closed_objects(self) -> bool:
        return self.feature(Feature.OPEN_OBJECT).support is Support.REJECTED

    @property
    def needs_all_required(self) -> bool:
        return self.feature(Feature.OPTIONAL_PROPERTY).support is Support.REJECTED

    @property
    def needs_object_root(self) -> bool:
        return self.feature(Feature.NON_OBJECT_ROOT).support is Support.REJECTED
