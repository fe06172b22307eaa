"""The sentences that say what a document is and how far its figures can be trusted."""

import os
import shlex

from ctxscope.model.document import Document
from ctxscope.model.text import one_line
from ctxscope.model.vocabulary import Basis, Fidelity, Origin, WindowSource
from ctxscope.report import figures

FIDELITY = {
    Fidelity.VERIFIED: "is the request itself, or matches the digest in its log",
    Fidelity.REBUILT: "whole, but the log holds no digest that proves it",
    Fidelity.PARTIAL: "the source lacks some of what was sent",
    Fidelity.PREDICTED: "assembled from the files, not from a request",
}
WINDOW_SOURCE = {
    WindowSource.FLAG: "set by --window",
    WindowSource.LOG: "from the log",
    WindowSource.AGENT: "from the agent's table and settings",
    WindowSource.CATALOG: "from the model catalog",
    WindowSource.GUESS: "a guess; set it with --window",
}


def heading(document: Document) -> str:
    model = one_line(document.model)
    is_planned = document.fidelity is Fidelity.PREDICTED
    turn = "repo view" if is_planned else f"turn {document.turn:,} of {document.turns:,}"
    return f"{document.agent} · {model} · {turn}"


def total_basis(document: Document) -> Basis:
    if document.reported is not None:
        return Basis.REPORTED
    has_estimates = any(part.basis is Basis.ESTIMATED and part.tokens for part in document.parts)
    return Basis.ESTIMATED if has_estimates else document.basis


def method(document: Document) -> str:
    """How the parts were sized. An estimate's name is a setting, not the vocabulary it uses."""
    is_estimate = document.basis is Basis.ESTIMATED
    tokenizer = "a stand-in tokenizer" if is_estimate else one_line(document.tokenizer)
    return f"{document.basis} with {tokenizer}"


def occupancy(document: Document) -> str:
    basis = total_basis(document)
    return (
        f"{figures.tokens(document.total, basis)} of {document.window:,} tokens "
        f"({document.total / document.window:.0%}), {basis}"
    )


def room(document: Document) -> str:
    """What is left before the agent compacts, or before the window is full."""
    if document.threshold is None:
        left = max(document.window - document.total, 0)
        return f"{left:,} tokens left in the window; the agent has no compaction threshold here"
    left = document.threshold - document.total
    if left <= 0:
        return f"Past the compaction threshold of {document.threshold:,}"
    return f"{left:,} tokens left before compaction at {document.threshold:,}"


def not_written(document: Document) -> str:
    foreign = document.size - document.origins.get(Origin.USER, 0)
    return f"You did not write {figures.share(foreign, document.size)} of it"


def authorship(document: Document) -> str:
    from_tools = figures.share(document.origins.get(Origin.TOOL, 0), document.size)
    return f"{not_written(document)}; {from_tools} came from tools."


def ref(document: Document) -> str:
    """A reference that opens this document again."""
    is_last = document.turn == document.turns
    return document.source if is_last else f"{document.source}@{document.turn}"


def command(*words: str) -> str:
    """A command line that can be pasted into a shell."""
    quote = _quote_for_posix if os.name == "posix" else _quote_for_windows
    return one_line(" ".join(["ctxscope", *map(quote, words)]), 1000)


def _quote_for_posix(word: str) -> str:
    """An apostrophe reads better between double quotes, where those are safe."""
    is_prose = "'" in word and not set(word) & set('"$`\\!')
    return f'"{word}"' if is_prose else shlex.quote(word)


def _quote_for_windows(word: str) -> str:
    return f'"{word}"' if " " in word else word
