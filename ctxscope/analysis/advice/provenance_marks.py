"""Finds marks that pose as the request's own structure, and characters that nobody sees."""

import re

from ctxscope.model.segment import Segment
from ctxscope.model.vocabulary import Kind

_ROLE_MARK = re.compile(
    r"<(?:[|\uff5c](?:im_start|im_end|im_sep|start_header_id|header_start|eot_id|eot|start|channel"
    r"|start_of_role|START_OF_TURN_TOKEN|system|user|assistant|developer|System|User|Assistant)"
    r"[|\uff5c]>|(?:start|end)_of_turn>|<SYS>>|\|turn>)"
)
_BRACKETED_MARK = re.compile(r"\[(?:INST|SYSTEM_PROMPT)\](?=[^\[]{1,2000}\[/(?:INST|SYSTEM_P))")
_OPEN, _CLOSE = "<system-reminder>", "</system-reminder>"
_REMINDER = re.compile(_OPEN)
_QUOTES = ("`", "'", '"')

_TAGS = re.compile("[\U000e0000-\U000e007f]+")
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,4}\U000e007f")
_INVISIBLE = re.compile("[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_OPENER = re.compile("[\u202a\u202b\u202d\u202e\u2066-\u2068]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_TURNED_ROUND = re.compile("[\u202b\u202e\u2067]")
_LATIN_OVERRIDDEN = re.compile("\u202e[^\u202c\u202eA-Za-z]*+[A-Za-z]")
_FIRST_TAG = 0xE0000


def find_role_mark(segment: Segment) -> re.Match[str] | None:
    """A mark in quotes of its own is being named, not used."""
    text = segment.text
    for pattern in (_ROLE_MARK, _BRACKETED_MARK):
        if found := next((m for m in pattern.finditer(text) if not _is_quoted(m)), None):
            return found
    if _OPEN not in text or _CLOSE not in text:
        return None
    tags = _REMINDER.finditer(text, *_inside_the_clients_tags(segment))
    return next((tag for tag in tags if not _is_quoted(tag)), None)


def find_hidden(text: str) -> int | None:
    """Where the first tag character outside a flag, or control that reorders text, stands."""
    if text.isascii() or not _INVISIBLE.search(text):
        return None
    for tags in _TAGS.finditer(text):
        if not _FLAG.fullmatch(text, max(0, tags.start() - 1), tags.end()):
            return tags.start()
    start = 0
    for line in text.split("\n"):
        if (opener := _OPENER.search(line)) and _is_reordered(line):
            return start + opener.start()
        start += len(line) + 1
    return None


def revealed(text: str) -> str:
    """Tag characters as the letters that they stand for, and controls by their code points."""
    text = _TAGS.sub(lambda tags: f"[hidden: {_spelled(tags[0])}]", text)
    return _INVISIBLE.sub(lambda control: f"[U+{ord(control[0]):04X}]", text)


def _spelled(tags: str) -> str:
    return "".join(chr(ord(tag) - _FIRST_TAG) for tag in tags)


def _is_reordered(line: str) -> bool:
    if _RIGHT_TO_LEFT.search(line):
        return bool(_LATIN_OVERRIDDEN.search(line))
    # Programs wrap names and telephone numbers in left-to-right pairs, which change nothing.
    closed = line.count("\u202c") + line.count("\u2069")
    return bool(_TURNED_ROUND.search(line)) or len(_OPENER.findall(line)) > closed


def _is_quoted(mark: re.Match[str]) -> bool:
    before = mark.string[mark.start() - 1 : mark.start()]
    return before in _QUOTES and mark.string.startswith(before, mark.end())


def _inside_the_clients_tags(segment: Segment) -> tuple[int, int]:
    """Clients wrap their notices in the tag, and log some at either end of a result or prompt."""
    text = segment.text
    if segment.path:
        return 0, len(text)
    start = text.find(_OPEN) + len(_OPEN) if text.lstrip().startswith(_OPEN) else 0
    end = len(text.rstrip())
    while segment.kind is not Kind.REMINDERS and text.endswith(_CLOSE, 0, end):
        if (opened := text.rfind(f"\n\n{_OPEN}", 0, end)) < 0:
            break
        end = opened
        while text.endswith("\n", 0, end):
            end -= 1
    return start, end
