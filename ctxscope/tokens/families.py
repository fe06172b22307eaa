"""Which vocabulary a model's name implies."""

import re

# Also as Bedrock (`us.anthropic.claude-…`) and gateways (`vendor-claude-…`) spell it.
_CLAUDE = re.compile(r"(?:^|\.|^[a-z]+-)claude(.*)|^(?:opus|sonnet|haiku|fable|mythos)(.*)")
# Not a date, and not Bedrock's `-v1:0`.
_RELEASE = re.compile(r"(?<![\dv:])(\d\d?)(?:[-.](\d\d?))?(?!\d)")
_CL100K = re.compile(r"gpt-(?:3\.?5|4)(?![.\do])|text-embedding-")
_O200K = re.compile(r"(?:chat)?gpt-(?:[4-9]|\d\d|oss)|o\d+(?:-|$)|codex")


def plain_name(model: str) -> str:
    """A model's name in lower case, without a window suffix such as `[1m]`."""
    return model.strip().lower().partition("[")[0]


def vocabulary_of(model: str) -> str | None:
    name = plain_name(model).rpartition("/")[2].removeprefix("ft:").removeprefix("openai.")
    if claude := _CLAUDE.search(name):
        return _claude_vocabulary(claude[1] or claude[2] or "")
    if _CL100K.match(name):
        return "cl100k_base"
    return "o200k_base" if _O200K.match(name) else None


def _claude_vocabulary(rest_of_name: str) -> str:
    numbers = _RELEASE.search(rest_of_name)
    # A name with no number is an alias for a current model.
    if numbers is None:
        return "claude-4.8"
    release = (int(numbers[1]), int(numbers[2] or 0))
    if release < (4, 7):
        return "claude-3.0"
    return "claude-4.7" if release == (4, 7) else "claude-4.8"
