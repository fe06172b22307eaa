"""This package finds sentences that set or lift a rule, from each language's cue words."""

from ctxscope.analysis.directives.detect import in_chat, in_file, retractions
from ctxscope.analysis.directives.keywords import key_words
from ctxscope.analysis.directives.splitting import Sentence, sentences

__all__ = ["Sentence", "in_chat", "in_file", "key_words", "retractions", "sentences"]
