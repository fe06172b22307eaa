"""This package finds sentences that set a rule, from each language's cue words."""

from ctxscope.analysis.directives.file_rules import in_file
from ctxscope.analysis.directives.keywords import key_words
from ctxscope.analysis.directives.splitting import Sentence, sentences
from ctxscope.analysis.directives.typed_rules import (
    LONGEST_TYPED,
    candidates,
    declared_rules,
    likely_rules,
)

__all__ = [
    "LONGEST_TYPED",
    "Sentence",
    "candidates",
    "declared_rules",
    "in_file",
    "key_words",
    "likely_rules",
    "sentences",
]
