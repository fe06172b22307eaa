"""Every token figure has a basis. This module alone decides the basis of a sum."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Protocol


class Basis(StrEnum):
    """The basis says where a token figure comes from."""

    REPORTED = "reported"
    COUNTED = "counted"
    ESTIMATED = "estimated"


class Sized(Protocol):
    @property
    def tokens(self) -> int: ...

    @property
    def basis(self) -> Basis: ...


def combine(*bases: Basis) -> Basis:
    """Return the basis of a sum or difference, which is only as sure as its least sure term."""
    if Basis.ESTIMATED in bases:
        return Basis.ESTIMATED
    return Basis.REPORTED if set(bases) == {Basis.REPORTED} else Basis.COUNTED


def basis_of(terms: Iterable[Sized]) -> Basis:
    """Return the basis of the terms' total. A term of no tokens counts only if all are such."""
    terms = list(terms)
    nonzero = {term.basis for term in terms if term.tokens}
    return combine(*(nonzero or {term.basis for term in terms}))
