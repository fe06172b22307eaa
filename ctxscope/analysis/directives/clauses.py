"""This module cuts a sentence into clauses, spelled the way that a language's cues expect."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ctxscope.analysis.directives.language import Language, fold, languages
from ctxscope.analysis.directives.splitting import ENCLOSED

_TOKEN = re.compile(
    rf"{ENCLOSED}|(?P<link>\]\([^()\s]{{1,300}}+\))"
    r"|(?P<word>[^\W_][\w\u0300-\u036f]*+(?:(?:['’‘´./@]|::?)\w[\w\u0300-\u036f]*+)*+)"
    r"|(?P<mark>[,;:()—–→]|(?<=\s)(?:--?|[-=]>)(?=\s)|\.\.\.)"
)
_NAME = re.compile(r"[./@:_]")
# Caps the work a cue can do on text that has no breaks at all.
_MOST_WORDS = 60
_MOST_CHARACTERS = 20_000


class Token(NamedTuple):
    word: str
    start: int
    end: int
    is_mark: bool = False


@dataclass(frozen=True, slots=True)
class Clause:
    phrase: str
    """The cues read these words, which leave out openers such as "please"."""
    start: int
    end: int
    link: str
    """This punctuation or joining word comes before the clause."""
    language: Language

    def has(self, cue: str) -> bool:
        return self.language.find(cue, self.phrase) is not None


def parse_clauses(sentence: str) -> Iterator[list[Clause]]:
    """Return the clauses in the likeliest language, or in each of those that tie."""
    tokens = list(_tokens(sentence[:_MOST_CHARACTERS]))
    spelled = {language: list(_respelled(tokens, language)) for language in languages()}
    scores = {
        language: sum(t.word in language.stop_words or t.word in language.cue_words for t in words)
        for language, words in spelled.items()
    }
    for language, words in spelled.items():
        if scores[language] == max(scores.values()):
            yield list(_clauses(words, language))


def _tokens(sentence: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(sentence):
        if found["word"]:
            word = fold(re.sub("[’‘´]", "'", found[0])).rstrip("_")
            yield Token("_code" if _NAME.search(word) else word, *found.span())
        elif found["mark"]:
            yield Token(found[0], *found.span(), is_mark=True)
        elif not found["link"]:
            yield Token(f"_{found.lastgroup}", *found.span())


def _respelled(tokens: list[Token], language: Language) -> Iterator[Token]:
    for token in tokens:
        for word in language.respell(token.word):
            yield token if word == token.word else token._replace(word=word)


def _clauses(tokens: list[Token], language: Language) -> Iterator[Clause]:
    run: list[Token] = []
    link = ""
    for token in tokens:
        breaks = token.is_mark or token.word in language.joiners
        if run and (breaks or len(run) == _MOST_WORDS):
            yield from _split(run, link, language)
            run = []
            link = ""
        if breaks:
            link = link or token.word
        else:
            run.append(token)
    yield from _split(run, link, language)


def _split(run: list[Token], link: str, language: Language) -> Iterator[Clause]:
    """Return the clauses of a run of words with no punctuation between them."""
    while run:
        phrase = language.phrase([token.word for token in run])
        opened = 0
        while opener := language.find("opener", phrase):
            opened += opener[0].count(" ")
            phrase = phrase[opener.end() :]
        if seam := language.find("seam", phrase):
            phrase = seam.string[: seam.end()]
        size = opened + phrase.count(" ")
        if phrase:
            yield Clause(phrase, run[0].start, run[size - 1].end, link, language)
        run = run[size:]
        link = ""
