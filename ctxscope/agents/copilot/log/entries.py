"""An entry is one message as the client keeps it, whichever provider's format it is sent in."""

from typing import NamedTuple

from ctxscope.wire.json_values import Json


class Skill(NamedTuple):
    name: str
    path: str
    body: str


class Prompt(NamedTuple):
    key: int
    """Keys count up, so they also say which of two entries is the newer."""
    typed: str
    """This is empty if the user did not write the message."""
    sent: str
    skill: Skill | None = None
    """The user invoked this skill by its command."""
    is_task: bool = False
    """Another agent wrote the message."""


class Reply(NamedTuple):
    key: int
    text: str
    calls: tuple[Json, ...]
    thinking: str = ""
    sealed_thinking: str = ""
    output_tokens: int | None = None
    reasoning_tokens: int | None = None


class Result(NamedTuple):
    key: int
    call: Json
    text: str
    failed: bool = False


class Notice(NamedTuple):
    """The client sends this text as the user's."""

    key: int
    label: str
    text: str
    skill: Skill | None = None
    is_from_a_hook: bool = False


class Discovered(NamedTuple):
    """A read brought these instruction files. A log has their paths, and not their text."""

    key: int
    paths: tuple[str, ...]


class Summary(NamedTuple):
    key: int
    text: str
    prompts: tuple[Prompt, ...]
    skills: tuple[Skill, ...]
    """The newest is last."""


Entry = Prompt | Reply | Result | Notice | Discovered | Summary
