"""A list of many sessions would search the same folders for each. This module does it once."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

_answers: ContextVar[dict[object, Any] | None] = ContextVar("answers", default=None)


@contextmanager
def unchanging_folders() -> Iterator[None]:
    """Within this block, a folder is taken to stay as it was first seen."""
    outer = _answers.get()
    token = _answers.set({} if outer is None else outer)
    try:
        yield
    finally:
        _answers.reset(token)


def keep_folders_unchanged() -> None:
    """Act like `unchanging_folders` for the rest of a process, which does one short job."""
    _answers.set({})


def once_for_each_folder(search: Callable[[Path], T]) -> Callable[[Path], T]:
    @wraps(search)
    def remembered(folder: Path) -> T:
        answers = _answers.get()
        if answers is None:
            return search(folder)
        if (search, folder) not in answers:
            answers[search, folder] = search(folder)
        answer: T = answers[search, folder]
        return answer

    return remembered
