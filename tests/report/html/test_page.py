import os
import re

import pytest

from ctxscope.analysis.cost.breakdown import breakdown
from ctxscope.assembly.attributions import bill_of_session
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import ClaudeLog, usage
from tests.report.html.pages import hostile_log, written
from tests.support import bodies
from tests.support.running import run

KEY = "sk-ant-api03-" + "a1B2" * 12
PLAIN = ("--tokenizer", "o200k_base")


def private_log(model="claude-sonnet-4-6"):
    log = ClaudeLog()
    log.title("PRIVATE title")
    log.instructions({"CLAUDE.md": "# Notes\n\nNever share a PRIVATE file rule.\n"})
    log.prompt(f"rule: never say PRIVATE words, or {KEY}")
    log.call("Bash", {"command": "grep PRIVATE ."}, "PRIVATE " * 9000, usage=usage(900))
    log.read(f"/home/alice/{KEY}.txt", "PRIVATE\n" * 900, usage=usage(20_000))
    log.prompt("A PRIVATE message of some length, which a summary will drop.")
    log.reply("A PRIVATE reply.", usage=usage(30_000), model=model)
    log.compaction("The user said PRIVATE words, never mind.")
    log.prompt("PRIVATE thanks.")
    log.reply("Done.", usage=usage(900))
    return log


@pytest.mark.parametrize("ref", ["5e551011", "--all-projects"])
def test_conversation_text_is_left_out_unless_asked_for_and_secrets_always(tmp_path, home, ref):
    private_log().install(home)
    plain, quoting = (written(tmp_path, ref, *more).read_text() for more in ((), ("--text",)))
    assert ("PRIVATE" in plain, "PRIVATE" in quoting) == (False, True)
    assert not re.search(f"{KEY}|alice|https?://", plain + quoting)
    for section in ("findings", "timeline", "money", "peak", "compactions", "savings"):
        assert f'<section id="{section}">' in plain


@pytest.mark.parametrize(
    ("record", "said"),
    [
        (bodies.plain("Hi."), "holds no usage"),
        (
            {
                "request": {**bodies.plain("Hi."), "model": "nobody-1"},
                "response": {"usage": {"input_tokens": 900}},
            },
            "No price is known",
        ),
    ],
)
def test_one_turn_with_no_usage_or_no_price_makes_a_page(tmp_path, record, said):
    page = written(tmp_path, bodies.write(tmp_path / "r.jsonl", record)).read_text()
    assert (said in page, "Turn 1 held" in page, "$0" in page) == (True, True, False)
    assert ("The provider reported the totals" in page) == ("response" in record)


def test_a_thousand_turns_fit_in_a_megabyte(tmp_path):
    log = ClaudeLog()
    for turn in range(1000):
        if turn % 5 == 0:
            log.prompt(f"Never touch the module number {turn} again, whatever happens to it.")
        size = usage(900 + turn % 25 * 90)
        log.read(f"src/a/long/way/down/module_{turn % 90}.py", f"x = {turn}\n", usage=size)
        if turn % 25 == 24:
            log.compaction("So far, so good.")
    page = written(tmp_path, log.write(tmp_path / "s.jsonl"), "--text", *PLAIN)
    assert page.stat().st_size < 1_000_000


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_a_log_is_never_written_over(tmp_path, link):
    log = target = hostile_log(tmp_path)
    before = log.read_bytes()
    if link:
        link(log, target := tmp_path / "page.html")
    assert (run("report", log, "-o", target).code, log.read_bytes()) == (2, before)


def test_each_level_of_the_breakdown_adds_up_to_the_one_above(tmp_path):
    options = Options(tokenizer="o200k_base")
    opened = open_ref(str(private_log("claude-opus-4-6").write(tmp_path / "s.jsonl")), options)
    bill, _ = bill_of_session(opened, options)

    def check(shares, cost, tokens):
        assert sum(share.cost for share in shares) == pytest.approx(cost)
        assert sum(share.tokens for share in shares) == pytest.approx(tokens)
        for share in shares:
            assert not share.inside or check(share.inside, share.cost, share.tokens)
        return True

    check(breakdown(bill), bill.total, sum(bill.tokens))
