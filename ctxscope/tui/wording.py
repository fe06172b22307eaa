"""The phrases that say what a figure or a part is, shared by the screens."""

from ctxscope.model.document import Document
from ctxscope.model.vocabulary import Basis, Fidelity, Origin, WindowSource
from ctxscope.report import figures

FIDELITIES = {
    Fidelity.VERIFIED: "it is provably the request that was sent",
    Fidelity.REBUILT: "whole, but the log holds no digest to prove it",
    Fidelity.PARTIAL: "the log lacks some of the request",
    Fidelity.PREDICTED: "what a new session would send",
}
WINDOW_SOURCES = {
    WindowSource.FLAG: "from --window",
    WindowSource.LOG: "from log",
    WindowSource.AGENT: "from agent",
    WindowSource.CATALOG: "from catalog",
    WindowSource.GUESS: "guessed",
}
ORIGINS = {
    Origin.AGENT: "the agent",
    Origin.USER: "you",
    Origin.REPO: "the repository",
    Origin.MODEL: "the model",
    Origin.TOOL: "a tool",
}


def total_basis(document: Document) -> Basis:
    return document.basis if document.reported is None else Basis.REPORTED


def total(document: Document) -> str:
    return figures.tokens(document.total, total_basis(document))


def window(document: Document) -> str:
    return f"{document.window:,} {WINDOW_SOURCES[document.window_source]}"


def compaction(document: Document) -> str | None:
    if document.threshold is None:
        return None
    room = document.threshold - document.total
    left = f"{figures.tokens(room, total_basis(document))} left" if room > 0 else "due now"
    return f"compacts at {document.threshold:,}, {left}"
