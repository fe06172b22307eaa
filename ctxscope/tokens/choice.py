"""The tokenizer for a model or a name. A process has one object for each vocabulary."""

import os.path
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens import huggingface
from ctxscope.tokens.base import Tokenizer
from ctxscope.tokens.cached import CachedTokenizer
from ctxscope.tokens.claude import ClaudeVocabulary
from ctxscope.tokens.families import vocabulary_of
from ctxscope.tokens.openai import DEFINITIONS, OpenAIVocabulary
from ctxscope.tokens.scaled import ScaledTokenizer

# Claude tokens for each o200k token, fitted on the usage that real coding sessions report.
_CLAUDE_FACTORS = {"claude-3.0": 1.15, "claude-4.7": 1.53, "claude-4.8": 1.53}
# An allowance, not a measurement: most vocabularies are smaller than o200k and need more tokens.
_UNKNOWN_FACTOR = 1.1
_ESTIMATE = "estimate"
CLAUDE_NAMES = tuple(_CLAUDE_FACTORS)
_CLAUDE_ESTIMATES = {f"{name}-{_ESTIMATE}": name for name in CLAUDE_NAMES}
NAMES = (*CLAUDE_NAMES, *DEFINITIONS, *_CLAUDE_ESTIMATES, _ESTIMATE)

_SHORT_NAMES = {name.removesuffix("_base"): name for name in DEFINITIONS}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def choose(model: str, name: str | None) -> Tokenizer:
    """The tokenizer that was asked for by name, else the model's."""
    return for_model(model) if name is None else by_name(name)


@cache
def for_model(model: str) -> Tokenizer:
    """Never uses the network: a model with no built-in vocabulary gets an estimate."""
    return _built_in(vocabulary_of(model) or _ESTIMATE)


def pinnable(name: str) -> str:
    """The name under which an estimate gives the same figures on every machine."""
    return f"{name}-{_ESTIMATE}" if name in CLAUDE_NAMES else name


def by_name(name: str, *, may_download: bool = True) -> Tokenizer:
    """One of `NAMES`, a `tokenizer.json` or its folder, or a Hugging Face repository."""
    lowered = name.strip().lower()
    if (built_in := _SHORT_NAMES.get(lowered, lowered)) in NAMES:
        return _built_in(built_in)
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        return _from_file(Path(path, huggingface.FILE_NAME).absolute())
    if os.path.lexists(path) or lowered.endswith(".json"):
        return _from_file(Path(path).absolute())
    if _HUB_NAME.fullmatch(name):
        if not may_download and not huggingface.local_copy(name):
            raise CtxscopeError(
                f"{name} is not on this machine, and a config cannot start a download. "
                f"Give `--tokenizer {name}` once, or commit its {huggingface.FILE_NAME}."
            )
        return _from_hub(name)
    raise _unknown(name)


@cache
def _built_in(name: str) -> Tokenizer:
    if name in DEFINITIONS:
        return CachedTokenizer(name, OpenAIVocabulary(name))
    if name == _ESTIMATE:
        return ScaledTokenizer(
            name=name,
            stand_in=_built_in("o200k_base"),
            factor=_UNKNOWN_FACTOR,
            reason="This model's tokenizer is not built in",
            remedy="give --tokenizer its tokenizer.json or Hugging Face name",
        )
    if exact := _CLAUDE_ESTIMATES.get(name):
        return ScaledTokenizer(
            name=name,
            stand_in=_built_in("o200k_base"),
            factor=_CLAUDE_FACTORS[exact],
            reason=f"The tokenizer is set to {name}",
            remedy=f"set it to {exact}, on Python 3.12 or later",
        )
    if find_spec("ctok") is None:
        return ScaledTokenizer(
            name=name,
            stand_in=_built_in("o200k_base"),
            factor=_CLAUDE_FACTORS[name],
            reason="Claude's tokenizer (ctok) is not installed",
            remedy="install ctxscope on Python 3.12 or later",
        )
    return CachedTokenizer(name, ClaudeVocabulary(name.removeprefix("claude-")))


@cache
def _from_file(path: Path) -> Tokenizer:
    return CachedTokenizer(str(path), huggingface.HuggingFaceVocabulary(path))


@cache
def _from_hub(name: str) -> Tokenizer:
    return CachedTokenizer(name, huggingface.HuggingFaceVocabulary(huggingface.fetch(name)))


def _unknown(name: str) -> CtxscopeError:
    from difflib import get_close_matches

    # A model's name is the likeliest mistake, and spelling is no guide to its vocabulary.
    nearest = vocabulary_of(name) or "".join(get_close_matches(name.lower(), NAMES, n=1))
    hint = f" Did you mean {nearest}?" if nearest else ""
    return CtxscopeError(
        f"There is no tokenizer {name!r}.{hint} Choose {', '.join(NAMES)}, "
        "the path of a tokenizer.json or its folder, or a Hugging Face name such as org/model."
    )
