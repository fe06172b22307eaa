"""This module names a line of shell by what it runs: `cd web && npm test | tail` is `npm test`."""

import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

_LONGEST_LINE = 20_000
_HERE_DOCUMENT = r"<<-?\s*['\"\\]?(?P<end>\w+)['\"]?(?P<rest>[^\n]*+)(?:.*?\n\s*(?P=end)\b|.*)"
_QUOTED = r"""'[^']*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*+`?"""
_NOT_A_COMMAND = re.compile(
    rf"{_HERE_DOCUMENT}|(?P<quoted>{_QUOTED})|\\.|(?<!\S)#[^\n]*+|\d?>&\d|&>", re.DOTALL
)
_SUBSTITUTION = re.compile(r"\$\((?:[^()]|\([^()]*+\))*+\)|\$\{[^}]*+\}")
_ASSIGNED_OUTPUT = re.compile(r"(?<![^\s;&|(])\w++=\$\(")
_SEPARATOR = re.compile(r"&&|\|\||[;&\n)]")
_IN_A_SHELL = re.compile(r"\s*\S*?\b(?:ba|z)?sh\s+-l?c\s+(['\"])(.*)\1\s*", re.DOTALL)
_ASSIGNMENT = re.compile(r"\w+=")
_DURATION = re.compile(r"[\d.]+[smhd]?")
_PROGRAM = re.compile(r"[A-Za-z_][\w.+-]{0,39}")
_SUBCOMMAND = re.compile(r"[a-z][a-z0-9:_-]{0,39}")

_WRAPPERS = frozenset(
    {"sudo", "timeout", "time", "env", "nohup", "nice", "exec", "command", "npx", "bunx", "uvx"}
    | {"if", "then", "else", "elif", "do", "while", "until", "!", "{"}
)
_SCAFFOLDING = frozenset(
    {"cd", "pushd", "popd", "export", "set", "unset", "source", "true", "false", "exit", "test"}
    | {"for", "done", "fi", "case", "esac", "break", "continue", "read", "local", "wait", "pwd"}
)
_ASIDES = frozenset({"echo", "printf", "sleep"})
"""These name a line only if it runs nothing else."""
_SUBCOMMAND_WORDS = {
    **dict.fromkeys(("git", "go", "npm", "pnpm", "yarn", "bun", "deno", "cargo", "docker"), 1),
    **dict.fromkeys(("mise", "uv", "pip", "poetry", "make", "just", "kubectl", "dotnet"), 1),
    **dict.fromkeys(("terraform", "gradle", "gradlew", "mvn", "bundle", "swift", "turbo"), 1),
    **dict.fromkeys(("gh", "aws", "gcloud"), 2),
}
_TAKE_ONE_MORE = frozenset({"run", "exec", "compose", "dlx"})
_TAKE_AN_ADDRESS = frozenset({"api"})
_OPTIONS_WITH_A_VALUE = frozenset(
    {"-C", "-c", "-R", "-F", "-f", "-n", "-u", "-w", "--filter", "--prefix", "--dir", "--cwd"}
    | {"--repo", "--workspace", "--with", "--project", "--directory", "--git-dir", "--context"}
)


class CommandName(NamedTuple):
    name: str
    is_compound: bool
    """The line ran other commands too, whose output cannot be told from this one's."""


def command_name(line: str) -> CommandName:
    """The name is empty if no program can be told. It never holds an argument."""
    line = line[:_LONGEST_LINE]
    if wrapped := _IN_A_SHELL.fullmatch(line):
        line = wrapped[2]
    bare = _NOT_A_COMMAND.sub(_without_text, line)
    bare = _SUBSTITUTION.sub("$", _ASSIGNED_OUTPUT.sub("", bare)).replace("(", " ")
    pipes = [[_name(stage.split()) for stage in pipe.split("|")] for pipe in _SEPARATOR.split(bare)]
    names = [next((n for n in pipe if n and n not in _ASIDES), pipe[0]) for pipe in pipes]
    named = list(dict.fromkeys(filter(None, names)))
    named = [name for name in named if name not in _ASIDES] or sorted(named, reverse=True)[:1]
    return CommandName(named[0] if named else "", len(named) > 1)


def _without_text(found: re.Match[str]) -> str:
    if quoted := found["quoted"]:
        return quoted[1:-1] if re.fullmatch(r"[\w./-]+", quoted[1:-1]) and "/" in quoted else "$"
    return f" {found['rest'] or ''}"


def _name(words: Sequence[str]) -> str:
    words = list(dropwhile(_precedes_the_program, words))
    program = words[0].rpartition("/")[2].partition("@")[0] if words else ""
    if program in _SCAFFOLDING or not _PROGRAM.fullmatch(program):
        return ""
    if program.startswith("python") and words[1:2] == ["-m"]:
        return " ".join([program, "-m", *filter(_PROGRAM.fullmatch, words[2:3])])
    following = list(takewhile(_SUBCOMMAND.fullmatch, _without_options(words[1:])))
    count = _SUBCOMMAND_WORDS.get(program, 0)
    if count and following and following[0] in _TAKE_AN_ADDRESS:
        count = 1
    elif count and following and following[0] in _TAKE_ONE_MORE:
        count = 2
    return " ".join([program, *following[:count]])


def _precedes_the_program(word: str) -> bool:
    is_setting = word.startswith("-") or _ASSIGNMENT.match(word) or _DURATION.fullmatch(word)
    return word in _WRAPPERS or bool(is_setting)


def _without_options(words: Sequence[str]) -> list[str]:
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith("-") and before not in _OPTIONS_WITH_A_VALUE
    ]
