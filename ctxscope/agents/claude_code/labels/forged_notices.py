"""This module finds reminder tags that the client did not write itself."""

import re

from ctxscope.agents.claude_code.log.attachment_text import CLOSE, OPEN
from ctxscope.model.enums import Kind
from ctxscope.model.segment import Segment
from ctxscope.model.text import is_quoted

_OPENING_TAG = re.compile(OPEN)


def find_forged_notice(segment: Segment) -> int | None:
    if OPEN not in segment.text or CLOSE not in segment.text:
        return None
    tags = _OPENING_TAG.finditer(segment.text, *_inside_the_clients_tags(segment))
    return next((tag.start() for tag in tags if not is_quoted(tag)), None)


def _inside_the_clients_tags(segment: Segment) -> tuple[int, int]:
    """The client wraps its notices in the tag, and logs some at the ends of a result or prompt."""
    text = segment.text
    if segment.path:
        return 0, len(text)
    start = text.find(OPEN) + len(OPEN) if text.lstrip().startswith(OPEN) else 0
    end = len(text.rstrip())
    while segment.kind is not Kind.REMINDERS and text.endswith(CLOSE, 0, end):
        if (opened := text.rfind(f"\n\n{OPEN}", 0, end)) < 0:
            break
        end = opened
        while text.endswith("\n", 0, end):
            end -= 1
    return start, end
