"""What providers hold against one token, and how to say it."""

from __future__ import annotations

from typing import NamedTuple

from promptls import profiles
from promptls.model.finding import Anchor, Severity
from promptls.model.intents import Fix
from promptls.model.traced import Traced
from promptls.profiles import Support
from promptls.rules.audience import Stance, Stances
from promptls.text.wording import listed


class Objection(NamedTuple):
    """It becomes a finding once every request that sends the token has had its say."""

    rule: str
    subject: Traced
    stances: Stances
    # Completes "OpenAI rejects …".
    what: str
    # A sentence that says what to write instead.
    advice: str
    anchor: Anchor = Anchor.VALUE
    fix: Fix | None = None

    @property
    def severity(self) -> Severity:
        is_fatal = any(stance.support is Support.REJECTED for stance in self.stances)
        return Severity.ERROR if is_fatal else Severity.WARNING

    @property
    def objectors(self) -> set[str]:
        return {stance.profile.name for stance in self.stances}

    def joined(self, other: Objection) -> Objection:
        """With each provider's gravest stance, in the words of the graver objection."""
        gravest: dict[str, Stance] = {}
        for stance in sorted(self.stances + other.stances, key=_gravity, reverse=True):
            gravest.setdefault(stance.profile.name, stance)
        graver = max(self, other, key=lambda each: max(map(_gravity, each.stances)))
        return graver._replace(stances=tuple(gravest.values()))

    def verdict(self) -> str:
        """Such as "OpenAI rejects `not` in strict mode; Gemini ignores it"."""
        stances = sorted(self.stances, key=_gravity, reverse=True)
        groups: dict[tuple[Support, str], list[str]] = {}
        for stance in stances:
            groups.setdefault((stance.support, _mode(stance)), []).append(stance.profile.title)
        clauses: list[str] = []
        for (support, mode), titles in groups.items():
            verb, what = _VERBS[support][len(titles) > 1], "it" if clauses else self.what
            clauses.append(f"{listed(titles)} {verb} {what}{mode}")
        note = "" if stances[0].is_lifted else stances[0].fact.note.removesuffix(".")
        return sentences("; ".join(clauses), note)

    def way_to_choose(self) -> str:
        """For a user who named no provider, if only one of the defaults objects."""
        content = [name for name in profiles.DEFAULTS if name not in self.objectors]
        if len(content) != 1 or not self.objectors <= set(profiles.DEFAULTS):
            return ""
        name, title = content[0], profiles.load(content[0]).title
        return f'If you use only {title}, set `provider = "{name}"` or pass `--provider {name}`'


# For one provider, and for several.
_VERBS = {
    Support.REJECTED: ("rejects", "reject"),
    Support.DOUBTFUL: ("may reject", "may reject"),
    Support.IGNORED: ("ignores", "ignore"),
}


def _gravity(stance: Stance) -> int:
    return stance.support.gravity


def _mode(stance: Stance) -> str:
    if stance.is_lifted:
        return " with strict mode off"
    return "" if stance.fact.always or stance.support is Support.IGNORED else " in strict mode"


def sentences(*parts: str) -> str:
    """Like every message, it has no full stop at the end."""
    *others, last = filter(None, parts)
    return "".join(part + (" " if part.endswith("?") else ". ") for part in others) + last
