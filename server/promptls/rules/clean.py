"""The schemas in which nothing was found, so that a keystroke elsewhere does not walk them again.

Values never change, and a reader gives the very same value for a schema whose text is as it was.
"""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

from promptls.model.request import Host
from promptls.model.values import Json

_MOST_REMEMBERED = 512

# A host that was made for one reading is forgotten with it. Holding a value reserves its `id`.
_clean: WeakKeyDictionary[object, dict[Hashable, Json]] = WeakKeyDictionary()


def is_known_clean(value: Json, host: Host, circumstances: Hashable) -> bool:
    return (id(value), circumstances) in _clean.get(host.rewrite, ())


def note_clean(value: Json, host: Host, circumstances: Hashable) -> None:
    known = _clean.setdefault(host.rewrite, {})
    if len(known) >= _MOST_REMEMBERED:
        known.clear()
    known[id(value), circumstances] = value
