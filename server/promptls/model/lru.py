"""Results that are kept from one keystroke to the next."""

from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class LruCache(Generic[T]):
    """Unlike with `lru_cache`, the caller chooses the key, and which results are worth keeping."""

    def __init__(self, size: int = 512) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, T] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        result = self._results.pop(key, None)
        if result is not None:
            self._results[key] = result
        return result

    def put(self, key: Hashable, result: T) -> None:
        self._results[key] = result
        if len(self._results) > self._size:
            self._results.popitem(last=False)
