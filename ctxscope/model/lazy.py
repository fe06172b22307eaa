"""These collections make their items on demand, so a long log costs only what is looked at."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar, overload

R = TypeVar("R")
T = TypeVar("T")


class LazyList(Sequence[T], Generic[R, T]):
    def __init__(self, rows: Sequence[R], make: Callable[[R], T]) -> None:
        self.rows = rows
        self._make = make

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[T]:
        return map(self._make, self.rows)

    @overload
    def __getitem__(self, at: int) -> T: ...

    @overload
    def __getitem__(self, at: slice) -> list[T]: ...

    def __getitem__(self, at: int | slice) -> T | list[T]:
        return (
            list(map(self._make, self.rows[at]))
            if isinstance(at, slice)
            else self._make(self.rows[at])
        )


class LazyMap(Mapping[str, T], Generic[R, T]):
    def __init__(self, rows: Mapping[str, R], make: Callable[[R], T]) -> None:
        self._rows = rows
        self._make = make

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __getitem__(self, key: str) -> T:
        return self._make(self._rows[key])
