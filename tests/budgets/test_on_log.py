import pytest

from ctxscope.model.enums import Kind
from fixtures.claude_log import ClaudeLog, usage
from tests.budgets.projects import budget, verdicts
from tests.support.repositories import write
from tests.support.running import run

RULE = "Never touch the zebra ledger"


def session(folder, *budgets, model="claude-sonnet-4-6"):
    log = ClaudeLog(model=model)
    log.title("zebra title")
    log.prompt(f"{RULE}. Keep to tabs.")
    log.reply("zebra reply", usage=usage(20_000))
    log.prompt("zebra again")
    log.reply("zebra done", usage=usage(130_000))
    log.compaction("Keep to tabs.")
    log.prompt("zebra, go on")
    log.reply("zebra", usage=usage(10_000))
    log.prompt(RULE)
    log.reply("zebra", usage=usage(20_000))
    log.write(folder / "log.jsonl")
    return write(folder, {"ctxscope.toml": "".join(budgets)})


def test_peak_is_the_largest_turn_in_tokens_or_as_a_share(tmp_path):
    limits = (budget("peak", max=each) for each in ("130k", "60%", "65%"))
    found = verdicts(session(tmp_path, *limits), "log.jsonl")
    assert [(each["status"], each["limit"]) for each in found] == [
        ("pass", 130_000),
        ("fail", 120_000),
        ("pass", 130_000),
    ]
    assert {(each["actual"], each["turn"], each["basis"]) for each in found} == {
        (130_000, 2, "reported")
    }
    assert verdicts(tmp_path, "log.jsonl@1")[0]["actual"] == 20_000


def test_a_peak_of_one_kind_agrees_with_the_documents(tmp_path):
    write(tmp_path, {"ctxscope.toml": "".join(budget("peak", max=1, kinds=[k]) for k in Kind)})
    turns = run("show", "demo", "--json").json["turns"]
    shown = [run("show", f"demo@{n}", "--json").json["kinds"] for n in range(1, turns + 1)]
    expected = [max(kinds.get(kind, 0) for kinds in shown) for kind in Kind]
    assert [verdict["actual"] for verdict in verdicts(tmp_path, "demo")] == expected


def test_cost_is_in_dollars_at_the_logs_own_model(tmp_path):
    limits = (budget("cost", max="$0.50"), budget("cost", max=0.6))
    over, under = verdicts(session(tmp_path, 'model = "gpt-5"\n', *limits), "log.jsonl")
    assert (over["status"], under["status"]) == ("fail", "pass")
    assert over["actual"] == pytest.approx((180_000 * 3 + 40 * 15) / 1e6)


def test_an_unknown_price_is_not_a_pass(tmp_path):
    root = session(tmp_path, budget("cost", max=1), model="house-model")
    ran = run("check", "log.jsonl", cwd=root)
    assert ran.code == 2
    assert "--price" in ran.err
    assert run("check", "log.jsonl", "--price", "input=9,output=9", cwd=root).code == 1


def test_present_fails_if_the_text_never_enters_or_ever_leaves(tmp_path):
    texts = (budget("present", text=each) for each in ("Keep to tabs", RULE, "Use spaces"))
    kept, returned, absent = verdicts(session(tmp_path, *texts), "log.jsonl")
    assert [each["status"] for each in (kept, returned, absent)] == ["pass", "fail", "fail"]
    assert returned["remark"] == "lost at turn 3: compaction"


@pytest.mark.parametrize("format_", ["text", "json", "github", "markdown"])
def test_no_format_carries_the_conversation(tmp_path, format_):
    budgets = (budget("present", text=RULE), budget("peak", max=1), budget("cost", max=0))
    root = session(tmp_path, *budgets, budget("startup", max=1))
    ran = run("check", "log.jsonl", "--format", format_, cwd=root)
    assert ran.code == 1
    assert "skipped" in ran.out
    assert "zebra" not in ran.out + ran.err
