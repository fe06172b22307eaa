"""These functions make other people's text safe to hold and to show."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")
# Control codes but tab and line feed, line separators, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROL_PICTURES = 0x2400


def well_formed(text: str) -> str:
    """Replace lone surrogates, which clients write when they cut a string inside an emoji."""
    try:
        if not text.isascii():
            text.encode()  # This finds one several times faster than a search does.
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


def printable(text: str) -> str:
    """Turn each control code into a visible sign, so that the text cannot act on a terminal."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(_sign, text.replace("\r\n", "\n"))


def one_line(text: str, limit: int = 200) -> str:
    """Return the start of a text, on one printable line."""
    if len(text) <= limit and text.isprintable() and " " not in text:  # Most are ids and names.
        return text
    line = " ".join(text.lstrip()[: limit * 4].split())
    return printable(line if len(line) <= limit else line[: limit - 1] + "…")


def is_quoted(found: re.Match[str]) -> bool:
    """A match that has quotes of its own around it is being named, not used."""
    before = found.string[found.start() - 1 : found.start()]
    return before in ("`", "'", '"') and found.string.startswith(before, found.end())


def _sign(control: re.Match[str]) -> str:
    code = ord(control[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else "\ufffd"
