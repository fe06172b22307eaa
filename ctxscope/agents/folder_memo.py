"""A list of many sessions would look at the same folders and files for each. This does it once."""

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
    """Within this block, a folder or a file is taken to stay as it was first seen."""
    outer = _answers.get()
    token = _answers.set({} if outer is None else outer)
    try:
        yield
    finally:
        _answers.reset(token)


def keep_folders_unchanged() -> None:
    """Act like `unchanging_folders` for the rest of a process, which does one short job."""
    _answers.set({})


def once_for_each_path(search: Callable[[Path], T]) -> Callable[[Path], T]:
    @wraps(search)
    def remembered(path: Path) -> T:
        answers = _answers.get()
        if answers is None:
            return search(path)
        if (search, path) not in answers:
            answers[search, path] = search(path)
        answer: T = answers[search, path]
        return answer

    return remembered
