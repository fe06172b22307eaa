"""These helpers run commands on a built log, and read their JSON."""

from fixtures.claude_log import usage
from tests.support.running import run

MODEL = "claude-sonnet-4-6"


FRAMING = 15
"""The provider's overhead adds at most this much to one piece of text."""


def succeed(*arguments, **options):
    result = run(*arguments, **options)
    assert result.code == 0, result.err
    return result


def count(text):
    return succeed("tokens", "--model", MODEL, "--json", stdin=text).json["total"]


def filler(tokens):
    """Text of so many tokens, whether Claude's are counted or estimated."""
    return " ".join(["word"] * round(tokens * 1_000 / count(" ".join(["word"] * 1_000))))


def column(report, name):
    return [turn[name] for turn in report["turns"]]


def parts(report, kind):
    return [part for part in report["parts"] if part["kind"] == kind]


def said(report):
    """The text of the prompts and replies, in order."""
    spoken = [part for part in report["parts"] if part["kind"] in ("history", "prompt")]
    return [part["text"].strip() for part in spoken]


def exchange(log, prompt, reply, tokens=1_000):
    log.prompt(prompt)
    return log.reply(reply, usage=usage(tokens))
