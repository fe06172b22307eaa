"""This module masks secrets and home folders. `secret_shapes.toml` lists the shapes it knows."""

import re
from functools import cache
from pathlib import Path, PurePath

MASK = "[masked]"
SHAPES_FILE = Path(__file__).with_name("secret_shapes.toml")

_NAME = r"[^\s/\\\"'`<>|:;,()\[\]]+"
_WINDOWS_NAME = rf"{_NAME}(?:'(?=\w){_NAME})?"
_HOME = re.compile(
    # A Windows name can hold spaces, and JSON doubles its backslashes.
    rf"(?i:\b[a-z]:|/mnt/[a-z]|/cygdrive/[a-z]|(?<![\w.])/[a-z])[/\\]+"
    rf"(?i:Users|Documents and Settings)[/\\]+"
    rf"(?:{_WINDOWS_NAME}(?: {_WINDOWS_NAME}){{1,2}}(?=[/\\])|{_WINDOWS_NAME})"
    rf"|(?:(?<![\w.~])|(?<=\\[nt]))(?:(?:/var|/usr|/export)?/(?:home|Users)/{_NAME}|/root\b)"
    rf"|(?<!\\)\\+wsl[\w$.]*\\+{_NAME}\\+home\\+{_NAME}"
    # Agents name a project's folder after its path, with dashes for slashes.
    r"|(?:(?<![\w-])|(?<=\\[nt]))(?:[A-Za-z]-)?-(?:home|Users)-[^\s/\\\"'-]+"
    r"|-Users-[^\s/\\\"'-]+(?=-)"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{32,}={0,2}")
_SECRET_FIELD = re.compile(
    r"(?i)(?:secret|token|pass(?:word|wd|phrase)|cookie|(?:api|access|private|secret)[_-]?key)$"
)


def mask(text: str) -> str:
    """Masking goes by shape, so a secret that looks like an ordinary word stays."""
    for shape in _shapes():
        text = shape.sub(_mask_secret, text)
    home = Path.home()
    text = _LONG_WORD.sub(_mask_if_random, text)
    if re.search("[^A-Za-z0-9]", home.name) and len(home.parts) > 2:
        text = _spellings_of(home).sub("~", text)
    text = _HOME.sub("~", text)
    return re.sub(rf"(?<![\w.]){re.escape(str(home))}\b", "~", text) if home.name else text


def mask_json(value: object) -> object:
    if isinstance(value, dict):
        return {mask(key): _mask_field(key, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask_json(item) for item in value]
    return mask(value) if isinstance(value, str) else value


@cache
def _spellings_of(home: PurePath) -> re.Pattern[str]:
    """No shape says where an unusual name ends, so the user's own is matched in full."""
    with_slashes = r"[/\\]+".join(map(re.escape, home.as_posix().split("/")))
    dashed = (c if c.isascii() and c.isalnum() else "-" for c in home.as_posix())
    either = rf"{with_slashes}(?![\w-]|\.\w)|{''.join(dashed)}(?!\w)"
    return re.compile(rf"(?<![\w.])(?:{either})", re.IGNORECASE)


@cache
def _shapes() -> list[re.Pattern[str]]:
    import tomli

    data = tomli.loads(SHAPES_FILE.read_text("utf-8"))

    def with_terms(pattern: str) -> str:
        return re.sub(r"\{([a-z_]+)\}", lambda term: f"(?:{data['terms'][term[1]]})", pattern)

    return [re.compile(with_terms(shape["pattern"]), re.VERBOSE) for shape in data["shape"]]


def _mask_secret(found: re.Match[str]) -> str:
    start, end = found.span("secret" if "secret" in found.re.groupindex else 0)
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]


def _mask_field(key: str, value: object) -> object:
    return MASK if isinstance(value, str) and _SECRET_FIELD.search(key) else mask_json(value)


def _mask_if_random(word: re.Match[str]) -> str:
    """A long name in camel case has few digits, and a long number has no letters."""
    digits = sum(map(str.isdigit, word[0]))
    return MASK if 3 <= digits < len(word[0]) else word[0]
