"""This module loads each language's words and cues from `languages/`, on first use."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

# Cues ignore case, which frees a capital to mark the verbs: far cheaper than listing them in each.
_VERB = r"(?-i:[A-Z])\S*"
_GAP = r"(?: \S+){0,12}? "
_NAME = re.compile(r"\{([a-z_]+)\}")
_ACCENTS = re.compile("[\u0300-\u036f]")


def fold(text: str) -> str:
    """Make a text lower case, without the accents that people leave out."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))


class Language:
    def __init__(self, data: dict[str, Any]) -> None:
        words = data["words"]
        self.abbreviations = frozenset(words["abbreviations"].split())
        self.stop_words = frozenset(words["stop"].split())
        self.cue_words = frozenset(words["cue"].split())
        self.joiners = frozenset(words["joiners"].split())
        self.additions = frozenset(words["additions"].split())
        self.suffixes: tuple[str, ...] = tuple(words["suffixes"].split())
        self._verbs = frozenset(
            stem + ending
            for group in data["verbs"]
            for stem in group["stems"].split()
            for ending in group["endings"]
        )
        self._spellings: dict[str, str] = {
            variant: usual
            for usual, variants in data["spellings"].items()
            for variant in variants.split()
        }
        self._terms = {name: "|".join(text.split()) for name, text in data["terms"].items()}
        self._cues: dict[str, list[str]] = data["cues"]
        self._compiled: dict[str, re.Pattern[str]] = {}

    def respell(self, word: str) -> list[str]:
        """Return a folded word in its usual spelling, which may be several words."""
        usual = self._spellings.get(word) or self._spellings.get(word.replace("'", ""), word)
        return usual.replace("'", " ").split()

    def phrase(self, words: Sequence[str]) -> str:
        """Write words as the cues read them: with verbs marked, and a space after each."""
        return "".join(f"{word.capitalize() if word in self._verbs else word} " for word in words)

    def find(self, cue: str, phrase: str) -> re.Match[str] | None:
        if cue not in self._compiled:
            self._compiled[cue] = self._compile(self._cues[cue])
        return self._compiled[cue].search(phrase)

    def _compile(self, patterns: list[str]) -> re.Pattern[str]:
        leading = "|".join(pattern[1:] for pattern in patterns if pattern.startswith("^"))
        anywhere = "|".join(pattern for pattern in patterns if not pattern.startswith("^"))
        either = rf"(?:^(?:{leading or '(?!)'})|(?<!\S)(?:{anywhere or '(?!)'})) "
        return re.compile(self._expand(either), re.IGNORECASE | re.ASCII)

    def _expand(self, pattern: str) -> str:
        pattern = pattern.replace(" ... ", _GAP).replace(" $", "(?= $)")
        return _NAME.sub(lambda name: self._term(name[1]), pattern)

    def _term(self, name: str) -> str:
        if name == "verb":
            return _VERB
        return f"(?:{self._expand(self._terms[name].replace('~', ' '))})"


@cache
def languages() -> tuple[Language, ...]:
    import tomli

    files = sorted(Path(__file__).with_name("languages").glob("*.toml"))
    return tuple(Language(tomli.loads(file.read_text("utf-8"))) for file in files)
