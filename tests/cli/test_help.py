import re

import pytest

from ctxscope.cli.main import COMMANDS
from tests.support.command_lines import parse, words_of
from tests.support.running import run


def examples(*command):
    """The command lines under "Examples:", less the remarks beside them."""
    listed = re.search(r"Examples?:\n((?: +\S.*\n)+)", run(*command, "--help").out)
    lines = listed[1].splitlines() if listed else []
    return [words_of(re.split(" {2,}", line.strip())[0]) for line in lines]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_of_its_own_command_that_parse(command):
    assert {parse(words) for words in examples(command)} == {command}


def test_main_help_has_examples_that_parse():
    assert "show" in {parse(words) for words in examples()}
