"""This module prints the status line. It imports only what a line for a growing log needs."""

import os
import sys
from collections.abc import Sequence

from ctxscope.assembly.options import Options
from ctxscope.assembly.saved_status import status_of_ref
from ctxscope.cli import hook_input
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.report.commands import statusline
from ctxscope.report.commands.statusline import SEGMENTS

EVERY_SEGMENT = ",".join(SEGMENTS)


def print_for_agent(segments: str = EVERY_SEGMENT) -> None:
    """The agent shows nothing of a command that fails, so an error goes into the line."""
    try:
        _print(_of_event(_segment_names(segments)))
    except CtxscopeError as error:
        _print(f"ctxscope: {one_line(str(error), 100)}")


def print_for_ref(ref: str, segments: str) -> None:
    _print(_of_ref(ref, _segment_names(segments)))


def _print(line: str) -> None:
    sys.stdout.buffer.write(f"{line}\n".encode())
    sys.stdout.flush()


def _segment_names(text: str) -> list[str]:
    names = text.lower().replace(",", " ").split()
    if not names or not set(names) <= set(SEGMENTS):
        raise CtxscopeError(f"--segments takes some of {','.join(SEGMENTS)}, and not {text!r}")
    return names


def _of_event(segments: Sequence[str]) -> str:
    event = hook_input.from_standard_input()
    if event.just_compacted:
        return _notice(statusline.JUST_COMPACTED, segments)
    if not os.path.exists(event.log) or not os.path.getsize(event.log):  # noqa: PTH202
        return _notice(statusline.NO_TURN, segments)
    return _of_ref(event.log, segments, event.window)


def _of_ref(ref: str, segments: Sequence[str], window: int | None = None) -> str:
    status = status_of_ref(ref, Options(window=window, sizes_only=True))
    return statusline.line(status, segments) if status else _notice(statusline.NO_TURN, segments)


def _notice(text: str, segments: Sequence[str]) -> str:
    """A notice stands in for the `context` segment."""
    return text if "context" in segments else ""
