"""A rule's `globs`, as patterns in gitignore's syntax."""

import re

from ctxscope.agents.groundwork import one_or_many

_PATTERN = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_PATTERNS = 1_000


def listed(value: object) -> list[str]:
    """Commas part patterns, except inside braces. People also write lists, valid or not."""
    texts = one_or_many(value)
    bare = (text[1:-1] if text[:1] + text[-1:] == "[]" else text for text in texts)
    patterns = (each.strip(" \t\r\n\"'") for text in bare for each in _PATTERN.findall(text))
    return list(filter(None, patterns))


def expanded(pattern: str, folder: str) -> list[str]:
    """One pattern for each choice in braces, from the root. `folder` is "" or ends in `/`."""
    done: list[str] = []
    pending = [pattern]
    while pending and len(done) < _MOST_PATTERNS:
        each = pending.pop()
        if choice := _CHOICE.search(each):
            start, end = each[: choice.start()], each[choice.end() :]
            pending += (start + word + end for word in reversed(choice[1].split(",")))
        else:
            done.append(_below(each, folder))
    return done


def _below(pattern: str, folder: str) -> str:
    sign, rest = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    anywhere = "" if "/" in rest.rstrip("/") else "**/"
    return f"{sign}/{_escaped(folder)}{anywhere}{rest.removeprefix('./').lstrip('/')}"


def covering(folder: str) -> str:
    """The pattern for everything in a folder."""
    return f"/{_escaped(folder)}**"


def _escaped(folder: str) -> str:
    return re.sub(r"[][*?\\]", r"\\\g<0>", folder)
