"""Each command's whole output matches its file in goldens/. --snapshot-update rewrites them."""

import json
from pathlib import Path

import pytest

from ctxscope.cli.main import COMMANDS
from tests.support.running import run
from tests.surface.cases import JSON_CASES, MARKDOWN_CASES, TEXT_CASES
from tests.tokens.support import needs_ctok

GOLDENS = Path(__file__).with_name("goldens")


@pytest.fixture
def matches_golden(request):
    def check(name, actual):
        file = GOLDENS / name
        if request.config.getoption("--snapshot-update"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(actual, "utf-8")
        assert actual == file.read_text("utf-8")

    return check


def whole_output(line, ran):
    errors = f"--- standard error\n{ran.err}" if ran.err else ""
    return f"$ ctxscope {line}\n{ran.out}{errors}--- exit {ran.code}\n"


def one_item_a_line(value):
    """Lay JSON out so that a changed item is one changed line of the golden."""
    lines = []
    for key, field in value.items():
        text = json.dumps(field, ensure_ascii=False)
        if isinstance(field, list) and field:
            items = ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in field)
            text = f"[\n{items}\n ]"
        lines.append(f' "{key}": {text}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


@needs_ctok
@pytest.mark.parametrize("name", JSON_CASES)
def test_json_is_as_it_was(project, matches_golden, name):
    matches_golden(f"json/{name}.json", one_item_a_line(project.run(JSON_CASES[name]).json))


@needs_ctok
@pytest.mark.parametrize("name", TEXT_CASES)
def test_text_is_as_it_was(project, matches_golden, name):
    line = TEXT_CASES[name]
    matches_golden(f"text/{name}.txt", whole_output(line, project.run(line)))


@needs_ctok
@pytest.mark.parametrize("name", MARKDOWN_CASES)
def test_markdown_is_as_it_was(project, matches_golden, name):
    matches_golden(f"markdown/{name}.md", project.run(MARKDOWN_CASES[name]).out)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_is_as_it_was(matches_golden, command):
    ran = run(*command.split(), "--help")
    matches_golden(f"help/{command or 'ctxscope'}.txt", ran.out)


def test_every_command_has_a_golden():
    assert {line.split()[0] for line in TEXT_CASES.values()} >= set(COMMANDS)
