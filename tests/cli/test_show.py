import subprocess
import sys

import pytest

from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import busy_log, chat
from tests.support.running import run

HOSTILE = "\x1b]0;owned\x07\x9b2J[bold red]x[/nope] :smile: \u202e"


@pytest.fixture
def log(tmp_path):
    return busy_log().write(tmp_path / "s.jsonl")


def test_the_kinds_add_up_to_the_total(log):
    shown = run("show", log, "--json").json
    assert sum(shown["kinds"].values()) == shown["total"] == 1_250


def test_text_gives_size_room_and_where_figures_come_from(log):
    prose = run("show", log).prose
    assert "holds 1,250 tokens, which is 1% of the 200,000-token window" in prose
    assert "165,750 more tokens fit before the agent compacts it, at 167,000" in prose
    assert "The provider reported the total, and ctxscope" in prose


def test_the_method_line_names_what_the_log_lacks(tmp_path):
    log = chat("hello").write(tmp_path / "s.jsonl")
    lacks = "The log lacks the system prompt, tool definitions and any instruction files."
    assert lacks in run("show", log).prose
    assert "lacks" not in run("show", "demo").prose


def test_bare_command_prints_show_when_output_is_no_terminal(log):
    assert run(log).out == run("show", log).out
    assert run("--turn", "2", log, "--json").json["turn"] == 2


def test_instruction_file_opens_by_heading_with_line_ranges(log):
    (part,) = run("show", log, "--part", "claude.md", "--json").json["parts"]
    spans = [(each["title"], each["first_line"], each["last_line"]) for each in part["sections"]]
    assert spans == [("Shop", 1, 4), ("Tests", 5, 7)]
    assert "5-7 ## Tests" in run("show", log, "--part", "CLAUDE.md").prose


def test_other_part_opens_to_its_text_and_a_wrong_name_gets_the_nearest(log):
    assert "1\ttotal = 1" in run("show", log, "--part", "b.py").out
    missed = run("show", log, "--part", "CLAUDE.dm")
    assert (missed.code, "did you mean CLAUDE.md" in missed.err) == (2, True)


def test_cat_prints_every_part_in_order(log):
    out, position = run("cat", f"{log}@2").out, 0
    for part in run("show", f"{log}@2", "--json", "--text").json["parts"]:
        position = out.find(f"{part['basis']} ━━\n{part['text']}", position) + 1
        assert position, part["label"]


@pytest.mark.parametrize(
    "command", ["show", "show --text", "show --json --text", "cat", "turns", "sessions --all"]
)
def test_log_text_is_never_an_escape_or_markup(home, command):
    log = ClaudeLog(model=f"m{HOSTILE}", gitBranch=HOSTILE, cwd=f"/{HOSTILE}")
    log.prompt(HOSTILE)
    log.read(HOSTILE, HOSTILE, usage=usage(900))
    log.record(HOSTILE)
    log.reply(HOSTILE, usage=usage(1_000))
    path = log.install(home)
    ran = run(*command.split(), *([] if "sessions" in command else [path]))
    assert not set(ran.out + ran.err) & set("\x1b\x07\x9b\u202e")
    assert "[bold red]" in ran.out


def test_warm_show_imports_no_heavy_library(log):
    script = (
        "import sys; from ctxscope.cli.main import cli;"
        f"cli(['show', {str(log)!r}], standalone_mode=False);"
        "heavy = {'textual', 'pydantic', 'genai_prices', 'ctok', 'tiktoken', 'tokenizers'};"
        "print(sorted(heavy & set(sys.modules)))"
    )
    for _ in range(2):
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.endswith("\n[]\n")


def test_it_says_what_share_the_user_wrote(log):
    shown = run("show", log, "--json").json
    assert sum(shown["origins"].values()) == shown["total"]
    assert f"You wrote {shown['origins']['user'] / shown['total']:.1%}" in run("show", log).out
