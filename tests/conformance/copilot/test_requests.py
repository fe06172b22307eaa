"""Each request that the real client sent, against what ctxscope reads from its log."""

import json
import re

import pytest

from ctxscope.wire import anthropic, chat_completions
from tests.conformance.copilot.recorded import SCENARIOS, beside_its_project, logs_of, sent_turns
from tests.support.damage import check_damaged
from tests.support.running import run

NOT_FOR_THE_MODEL = ("cache_control", "refusal", "__copilotMessageSource")
ON_DEMAND_TEXT = re.compile(r"(?<=you write here:\n\n).*?(?=\n</system_reminder>)", re.DOTALL)


def system_prompt(body):
    """Anthropic's format has it in two blocks, between which the log puts a blank line."""
    content = body.get("system") or body["messages"][0]["content"]
    return "\n\n".join(block["text"] for block in anthropic.blocks(content))


def conversation(body, failed=()):
    """The messages as blocks, less the texts of on-demand files and of the calls that failed."""

    def plain(each):
        if each.get("type") == "text":
            each["text"] = ON_DEMAND_TEXT.sub("…", each["text"])
        if each.get("tool_use_id") in failed:
            each["content"] = None
        return {key: value for key, value in each.items() if key not in NOT_FOR_THE_MODEL}

    messages = body["messages"] if "system" in body else body["messages"][1:]
    in_blocks = messages if "system" in body else list(chat_completions.in_blocks(messages))
    return json.loads(json.dumps(in_blocks), object_hook=plain)


def parts(log, turn):
    return run("show", f"{log}@{turn}", "--json").json["parts"]


@pytest.mark.parametrize("name", SCENARIOS)
def test_every_system_prompt_is_rebuilt(record, name):
    for log, turn, body in sent_turns(record(SCENARIOS[name])):
        assert system_prompt(log.request(turn)) == system_prompt(body)
        assert "".join(piece.text for piece in log.step(turn).head.segments) == system_prompt(body)


@pytest.mark.parametrize("name", sorted(SCENARIOS.keys() - {"basic", "anthropic"}))
def test_every_conversation_is_rebuilt(record, name):
    for log, turn, body in sent_turns(record(SCENARIOS[name])):
        assert conversation(log.request(turn)) == conversation(body), turn


def test_errors_are_logged_in_the_short_words_that_a_resume_sends(record):
    failed = [f"toolu_004_{call}" for call in range(3)]
    turns = sent_turns(record(SCENARIOS["basic"]))
    same = [conversation(log.request(turn)) == conversation(body) for log, turn, body in turns]
    assert [turn for turn, is_same in enumerate(same, 1) if not is_same] == [5]
    log, turn, body = turns[4]
    assert conversation(log.request(turn), failed) == conversation(body, failed)


def test_anthropics_format_is_rebuilt_but_for_a_subagents_on_demand_file(record):
    *others, (log, turn, body) = sent_turns(record(SCENARIOS["anthropic"]))
    for other in others:
        assert conversation(other.log.request(other.turn)) == conversation(other.body)
    *logged, unlogged = conversation(body)
    assert conversation(log.request(turn)) == logged
    assert "Custom instructions from src/AGENTS.md" in unlogged["content"][0]["text"]


@pytest.mark.parametrize("name", ["anthropic", "truncation", "interactive"])
def test_parts_add_up_and_every_record_is_known(record, name):
    recording = record(SCENARIOS[name])
    check_damaged(logs_of(recording)[0])
    assert not any(sent.log.unknown_records for sent in sent_turns(recording))


def test_the_tools_are_named_at_about_their_real_size(record):
    recording = record(SCENARIOS["basic"])
    real = run("show", next(iter(recording.requests)), "--json").json["parts"]
    tools = sum(part["tokens"] for part in real if part["kind"] == "tools")
    (named,) = (p for p in parts(logs_of(recording)[0], 1) if "17 tools" in p["label"])
    assert (named["kind"], named["tokens"]) == ("unseen", pytest.approx(tools, rel=0.1))


@pytest.mark.parametrize("session", [0, 1])
def test_each_instruction_file_is_a_part_under_its_own_path(record, session, tmp_path):
    recording = record(SCENARIOS["discovery"])
    log = beside_its_project(recording, tmp_path, session)
    env = {"COPILOT_HOME": str(recording.folder / "home/.copilot")}
    shown = run("show", f"{log}@1", "--json", env=env).json["parts"]
    paths = [
        part["path"].removeprefix(f"{recording.folder}/")
        for part in shown
        if part["kind"] == "instructions"
    ]
    body = [sent.body for sent in sent_turns(recording) if sent.turn == 1][session]
    assert paths == re.findall(r"MARK<(.*)>", system_prompt(body))


def test_usage_and_cache_figures_are_the_providers(record):
    turns = run("turns", logs_of(record(SCENARIOS["anthropic"]))[0], "--json").json["turns"]
    figures = [(t["reported"], t["cache_read"], t["cache_write"], t["output"]) for t in turns[:2]]
    assert figures == [(15_007, 0, 15_000, 50), (15_205, 15_000, 200, 20)]
    assert turns[1]["cost"] == pytest.approx((5 * 3 + 15_000 * 0.3 + 200 * 3.75 + 20 * 15) / 1e6)


def test_a_resume_loses_the_instructions_that_a_read_brought(record, tmp_path):
    recording = record(SCENARIOS["basic"])
    sent = ["Always use cents" in json.dumps(body) for body in recording.requests.values()]
    assert sent == [False, True, True, True, True, False, False, True]

    log, rule = (
        beside_its_project(recording, tmp_path),
        ".github/instructions/python.instructions.md",
    )
    held = [
        any((p["kind"], p["path"]) == ("rules", rule) for p in parts(log, turn))
        for turn in range(1, len(sent) + 1)
    ]
    assert held == sent
    events = run("trace", rule, log, "--json").json["events"]
    assert [(e["turn"], e["event"]) for e in events] == [
        (2, "entered"),
        (6, "lost"),
        (8, "returned"),
    ]
    assert rule in run("diff", f"{log}@5", f"{log}@6", "--json").out
    for command in ("show", "compaction"):
        ran = run(command, f"{log}@6", "--json")
        assert f"the resume after turn 5 dropped {rule}, src/AGENTS.md" in ran.out


def test_what_the_user_typed_on_a_terminal_is_listed_once(record):
    prompts = run("prompts", logs_of(record(SCENARIOS["interactive"]))[0], "--json").json["prompts"]
    typed = ["Read @src/cart.py now", "version two", "Third prompt", "Fourth prompt"]
    assert [(p["text"], p["state"]) for p in prompts] == [(text, "present") for text in typed]
