"""The schemas in which nothing was found, so that a keystroke elsewhere does not walk them again.

Values are immutable, and a reader returns the same object for a schema whose text is unchanged.
"""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from promptls.model.request import Rewrite
from promptls.model.values import Json

_MOST_REMEMBERED = 512

# A rewrite that was made for one reading is forgotten with it. Each value is kept, so that Python
# cannot reuse its `id` for another object.
_clean: WeakKeyDictionary[object, dict[Hashable, Json]] = WeakKeyDictionary()


def is_known_clean(value: Json, rewrite: Rewrite, targets: Hashable) -> bool:
    return (id(value), targets) in _clean.get(rewrite.apply, ())


def remember_clean(value: Json, rewrite: Rewrite, targets: Hashable) -> None:
    known = _clean.setdefault(rewrite.apply, {})
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    known[id(value), targets] = value
