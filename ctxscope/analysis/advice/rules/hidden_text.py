"""This module finds marks that pose as the request's structure, and invisible characters."""

import re

from ctxscope.model.text import is_quoted

_ROLE_MARK = re.compile(
    r"<(?:[|\uff5c](?:im_start|im_end|im_sep|start_header_id|header_start|eot_id|eot|start|channel"
    r"|start_of_role|START_OF_TURN_TOKEN|system|user|assistant|developer|System|User|Assistant)"
    r"[|\uff5c]>|(?:start|end)_of_turn>|<SYS>>|\|turn>)"
)
_BRACKETED_MARK = re.compile(r"\[(?:INST|SYSTEM_PROMPT)\](?=[^\[]{1,2000}\[/(?:INST|SYSTEM_P))")

_TAGS = re.compile("[\U000e0000-\U000e007f]+")
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,4}\U000e007f")
_INVISIBLE = re.compile("[\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_OPENER = re.compile("[\u202a\u202b\u202d\u202e\u2066-\u2068]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_TURNED_ROUND = re.compile("[\u202b\u202e\u2067]")
_LATIN_OVERRIDDEN = re.compile("\u202e[^\u202c\u202eA-Za-z]*+[A-Za-z]")
_FIRST_TAG = 0xE0000


def find_role_mark(text: str) -> int | None:
    """Return the offset of the first mark of a chat template that is used, not just named."""
    for pattern in (_ROLE_MARK, _BRACKETED_MARK):
        for mark in pattern.finditer(text):
            if not is_quoted(mark):
                return mark.start()
    return None


def find_hidden(text: str) -> int | None:
    """Find the first tag character outside a flag, or the first control that reorders text."""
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
    """Show tag characters as the letters that they stand for, and controls by their code points."""
    text = _TAGS.sub(lambda tags: f"[hidden: {_tags_as_letters(tags[0])}]", text)
    return _INVISIBLE.sub(lambda control: f"[U+{ord(control[0]):04X}]", text)


def _tags_as_letters(tags: str) -> str:
    return "".join(chr(ord(tag) - _FIRST_TAG) for tag in tags)


def _is_reordered(line: str) -> bool:
    if _RIGHT_TO_LEFT.search(line):
        return bool(_LATIN_OVERRIDDEN.search(line))
    # Programs wrap names and telephone numbers in left-to-right pairs, which change nothing.
    closed = line.count("\u202c") + line.count("\u2069")
    return bool(_TURNED_ROUND.search(line)) or len(_OPENER.findall(line)) > closed
