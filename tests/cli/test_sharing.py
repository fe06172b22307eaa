import pytest
from rich.cells import cell_len

from fixtures.claude_log import ClaudeLog, usage
from tests.support.running import run

KEY = "sk-ant-" + "made-up-0123456789"
REPORTS = [["diff"], ["prompts"], ["compaction"], ["dilution"], ["trace"], ["trace", "never push"]]


@pytest.fixture
def log(tmp_path):
    log = ClaudeLog()
    log.prompt(f"Never push {KEY} from /Users/someone/app \x1b[2J. It is a confidential matter.")
    log.call("Bash", {"command": "echo confidential"}, "confidential", usage=usage(4_000))
    log.reply("A confidential reply.", usage=usage(5_000))
    return log.write(tmp_path / "s.jsonl")


@pytest.mark.parametrize("command", [*REPORTS, ["show"], ["show", "--part", "history"]])
def test_markdown_holds_no_secret_and_no_conversation(log, command):
    ran = run(*command, log, "--markdown")
    assert ran.code == 0
    assert "claude-code" in ran.out
    for private in (KEY, "someone", "confidential", "\x1b"):
        assert private not in ran.out


def test_markdown_quotes_directives_masked(log):
    assert "Never push `[masked]` from" in run("compaction", log, "--markdown").out


@pytest.mark.parametrize("flags", [[], ["--json"], ["--format", "request"]])
def test_redact_masks_every_format(log, flags):
    assert KEY in run("cat", log, *flags).out
    assert "Never push [masked] from ~/app" in run("cat", log, "--redact", *flags).out


@pytest.mark.parametrize("command", REPORTS)
def test_text_reports_fit_80_columns_and_hold_no_escape(log, command):
    assert "\x1b" not in run(*command, log).out
    lines = run(*command, "demo@33", "--all", env={"COLUMNS": "80"}).out.splitlines()
    assert max(cell_len(line) for line in lines if not line.startswith("  ctxscope")) <= 80


def test_json_and_markdown_exclude_each_other():
    assert run("show", "demo", "--json", "--markdown").code == 2
