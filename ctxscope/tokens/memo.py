"""A bounded memory of what short texts cost."""

from collections.abc import Callable

_LONGEST_KEY = 256


class Memo(dict[str, int]):
    """Computes what it lacks. A hit is a plain dictionary look-up, which `lru_cache` is not."""

    def __init__(self, compute: Callable[[str], int], capacity: int = 200_000) -> None:
        self._compute = compute
        self._capacity = capacity

    def __missing__(self, text: str) -> int:
        value = self._compute(text)
        if len(text) <= _LONGEST_KEY:
            if len(self) >= self._capacity:
                self.clear()
            self[text] = value
        return value
