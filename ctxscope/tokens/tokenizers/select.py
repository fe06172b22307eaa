"""This module chooses the tokenizer for a model or a name. A process makes each one once."""

import os.path
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers import huggingface
from ctxscope.tokens.tokenizers.base import CachedTokenizer, Tokenizer
from ctxscope.tokens.tokenizers.claude import ClaudeEncoder
from ctxscope.tokens.tokenizers.estimate import ScaledTokenizer
from ctxscope.tokens.tokenizers.openai import DEFINITIONS, OpenAIEncoder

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

# Also as Bedrock (`us.anthropic.claude-…`) and gateways (`vendor-claude-…`) spell it.
_CLAUDE = re.compile(r"(?:^|\.|^[a-z]+-)claude(.*)|^(?:opus|sonnet|haiku|fable|mythos)(.*)")
# Not a date, and not Bedrock's `-v1:0`.
_RELEASE = re.compile(r"(?<![\dv:])(\d\d?)(?:[-.](\d\d?))?(?!\d)")
_CL100K = re.compile(r"gpt-(?:3\.?5|4)(?![.\do])|text-embedding-")
_O200K = re.compile(r"(?:chat)?gpt-(?:[4-9]|\d\d|oss)|o\d+(?:-|$)|codex")


def choose(model: str, name: str | None) -> Tokenizer:
    """Return the tokenizer that was asked for by name, else the model's."""
    return for_model(model) if name is None else by_name(name)


@cache
def for_model(model: str) -> Tokenizer:
    """This never uses the network: a model with no built-in vocabulary gets an estimate."""
    return _built_in(tokenizer_name_for(model) or _ESTIMATE)


def pinnable(name: str) -> str:
    """Return the name under which an estimate gives the same figures on every machine."""
    return f"{name}-{_ESTIMATE}" if name in CLAUDE_NAMES else name


def by_name(name: str, *, may_download: bool = True) -> Tokenizer:
    """The name is one of `NAMES`, a `tokenizer.json`, its folder or a Hugging Face repository."""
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
        return CachedTokenizer(name, OpenAIEncoder(name))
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
    return CachedTokenizer(name, ClaudeEncoder(name.removeprefix("claude-")))


@cache
def _from_file(path: Path) -> Tokenizer:
    return CachedTokenizer(str(path), huggingface.HuggingFaceEncoder(path))


@cache
def _from_hub(name: str) -> Tokenizer:
    return CachedTokenizer(name, huggingface.HuggingFaceEncoder(huggingface.fetch(name)))


def _unknown(name: str) -> CtxscopeError:
    from difflib import get_close_matches

    # A model's name is the likeliest mistake, and spelling is no guide to its vocabulary.
    nearest = tokenizer_name_for(name) or "".join(get_close_matches(name.lower(), NAMES, n=1))
    hint = f" Did you mean {nearest}?" if nearest else ""
    return CtxscopeError(
        f"There is no tokenizer {name!r}.{hint} Choose {', '.join(NAMES)}, "
        "the path of a tokenizer.json or its folder, or a Hugging Face name such as org/model."
    )


def plain_name(model: str) -> str:
    """Return a model's name in lower case, without a window suffix such as `[1m]`."""
    return model.strip().lower().partition("[")[0]


def tokenizer_name_for(model: str) -> str | None:
    name = plain_name(model).rpartition("/")[2].removeprefix("ft:").removeprefix("openai.")
    if claude := _CLAUDE.search(name):
        return _claude_tokenizer_name(claude[1] or claude[2] or "")
    if _CL100K.match(name):
        return "cl100k_base"
    return "o200k_base" if _O200K.match(name) else None


def _claude_tokenizer_name(rest_of_name: str) -> str:
    numbers = _RELEASE.search(rest_of_name)
    # A name with no number is an alias for a current model.
    if numbers is None:
        return "claude-4.8"
    release = (int(numbers[1]), int(numbers[2] or 0))
    if release < (4, 7):
        return "claude-3.0"
    return "claude-4.7" if release == (4, 7) else "claude-4.8"
