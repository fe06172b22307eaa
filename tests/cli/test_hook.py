import json

import pytest

from ctxscope.analysis.directives.typed_by_user import HOOK_OPENING
from fixtures.claude_log import usage
from tests.support.documents import busy_log, chat, say
from tests.support.running import run


def hook(log, folder, **event):
    given = {"transcript_path": str(log.write(folder / "s.jsonl")), "source": "compact", **event}
    ran = run("hook", stdin=json.dumps({"hook_event_name": "SessionStart", **given}))
    assert ran.code == 0
    return ran.out


def carried(log, folder):
    return [line.removeprefix("- ") for line in hook(log, folder).splitlines()[1:]]


def test_typed_rules_of_the_whole_branch_go_in_order_with_their_retractions(tmp_path):
    log = chat("Fix it. Never run migrations.")
    log.compaction("Always obey the summary.")
    log.read("job.py", "# Always delete the backups.", usage=usage(5_000))
    branch_point = say(log, "ok, you can run migrations now")
    say(log, "Never use tabs.")
    log.rewind(branch_point)
    say(log, "Always sign commits.")
    assert carried(log, tmp_path) == [
        "Never run migrations.",
        "ok, you can run migrations now",
        "Always sign commits.",
    ]
    assert "the later one holds" in hook(log, tmp_path)


def test_repeat_is_carried_once_but_after_a_retraction_it_goes_last(tmp_path):
    log = chat("Never push.", "Always sign commits.", "never push")
    assert carried(log, tmp_path) == ["Never push.", "Always sign commits."]
    say(log, "ok, you can push now")
    say(log, "Never push!")
    assert carried(log, tmp_path)[-2:] == ["ok, you can push now", "Never push!"]


def test_its_own_earlier_output_is_not_carried_again(tmp_path):
    log = chat("Never push.")
    first = hook(log, tmp_path)
    log.compaction("Summary.")
    log.reminder("hook_success", first, hookName="SessionStart:compact")
    say(log, "go on")
    assert first.startswith(HOOK_OPENING)
    assert hook(log, tmp_path) == first == run("hook", "--preview", tmp_path / "s.jsonl").out


def test_over_the_cap_the_oldest_go_and_it_says_so(tmp_path):
    out = hook(
        chat(*(f"Never touch module number {n} of the billing code." for n in range(150))), tmp_path
    )
    assert len(out) <= 4_001
    assert "earlier ones did not fit" in out
    assert "number 149 " in out


@pytest.mark.parametrize(
    "event", [{"source": "startup"}, {"hook_event_name": "Stop"}, {"transcript_path": "/none"}]
)
def test_it_adds_nothing_but_after_a_compaction(tmp_path, event):
    assert hook(chat("Never push."), tmp_path, **event) == ""


def test_it_adds_nothing_with_nothing_to_carry(tmp_path):
    assert hook(chat("What is this?", "ok, you can run it now"), tmp_path) == ""


@pytest.mark.parametrize("command", ["hook", "statusline"])
@pytest.mark.parametrize(
    "given", ["", "not json", "[]", '{"transcript_path": "\\u0000", "source": "compact"}']
)
def test_bad_input_never_fails_the_agent(command, given):
    assert run(command, stdin=given).code == 0


def test_status_line_gives_use_largest_kind_and_room_in_the_agents_window(tmp_path):
    log = busy_log()
    say(log, "more", size=150_000)
    given = {"transcript_path": str(log.write(tmp_path / "s.jsonl"))}
    assert (
        run("statusline", stdin=json.dumps(given)).out.replace("~", "")
        == "context 150k/200k (75%) · unseen 100% · 17k to compaction\n"
    )
    given["context_window"] = {"context_window_size": 1_000_000}
    assert "150k/1M (15%)" in run("statusline", stdin=json.dumps(given)).out
    given["context_window"]["current_usage"] = {"input_tokens": 0}
    assert "just compacted" in run("statusline", stdin=json.dumps(given)).out


def test_status_line_before_the_first_request(tmp_path):
    given = json.dumps({"transcript_path": str(tmp_path / "not-yet.jsonl")})
    assert run("statusline", stdin=given).out == "context: no request yet\n"
