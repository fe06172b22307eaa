"""Every agent's `Log` and `Plan` keep these promises, on which the rest of ctxscope relies."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

import ctxscope
from ctxscope.agents.planning import Assumptions, FirstInput
from ctxscope.agents.registry import AGENTS
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.model.enums import Fidelity, Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.session import no_progress
from ctxscope.workspace.tree import Tree
from tests.agents.codex.logs import Rollout
from tests.agents.copilot import logs as copilot_logs
from tests.agents.gemini_cli import logs as gemini_logs
from tests.agents.opencode import logs as opencode_logs
from tests.agents.pi import logs as pi_logs
from tests.support import bodies
from tests.support.documents import busy_log
from tests.support.repositories import committed


def codex_log(folder):
    rollout = Rollout().exchange("first", 5_000)
    rollout.say("user", "second")
    rollout.run("cat a.py", "total = 1\n", 5_100)
    rollout.say("assistant", "Read.")
    rollout.count(5_300)
    rollout.add("compacted", message="So far.")
    return rollout.exchange("third", 4_000).write(folder)


def request_log(folder):
    path = folder / "requests.jsonl"
    bodies.write(path, bodies.plain("first"), bodies.plain("first", "Done.", "second"))
    return path


SAMPLE_LOGS = {
    "claude-code": lambda folder: busy_log().write(folder / "session.jsonl"),
    "codex": codex_log,
    "gemini-cli": lambda folder: gemini_logs.write(folder, gemini_logs.busy()),
    "opencode": opencode_logs.sample,
    "pi": pi_logs.sample,
    "copilot": copilot_logs.sample,
    "request": request_log,
}
"""A new agent adds a log here that has several turns and, if the agent compacts, a compaction."""

RULE = "Never log card numbers."
PROJECT = {
    **dict.fromkeys(("CLAUDE.md", "AGENTS.md", "GEMINI.md"), f"# Shop\n\n{RULE}\n"),
    **dict.fromkeys(("src/CLAUDE.md", "src/AGENTS.md", "src/GEMINI.md"), "Use cents here.\n"),
    "src/cart.py": "total = 1\n",
}


@pytest.fixture(params=[agent for agent in AGENTS if agent.logs], ids=lambda agent: agent.name)
def reader(request):
    return request.param


@pytest.fixture
def path(reader, tmp_path):
    return SAMPLE_LOGS[reader.name](tmp_path)


@pytest.fixture
def log(reader, path):
    return reader.logs.open(path, no_progress)


@pytest.fixture
def session(path):
    return open_ref(str(path), Options(tokenizer="o200k_base")).session


@pytest.fixture(params=[agent for agent in AGENTS if agent.planner], ids=lambda agent: agent.name)
def planning(request):
    return request.param


@pytest.fixture
def root(tmp_path):
    return committed(tmp_path / "shop", PROJECT).resolve()


@pytest.fixture
def plan(planning, root):
    planner = planning.planner
    return planner.plan(Tree(root, project_only=True), root, planner.default_model, Assumptions())


def is_database(path):
    return path.read_bytes().startswith(b"SQLite format 3")


def cut_in_half(path):
    if is_database(path):
        opencode_logs.drop_the_later_half(path)
    else:
        lines = path.read_bytes().splitlines(keepends=True)
        path.write_bytes(b"".join(lines[: len(lines) // 2]))


def segments_of(messages):
    return [segment for message in messages for segment in message.segments]


def test_only_its_own_agent_recognises_a_log(reader, path):
    content = path.read_bytes()
    records = [] if is_database(path) else list(map(json.loads, content.splitlines()))
    claiming = [
        agent.name
        for agent in AGENTS
        if agent.logs
        if agent.logs.recognises_file(content, path) or any(map(agent.logs.recognises, records))
    ]
    assert claiming == [reader.name]


def test_turns_are_numbered_from_one_and_follow_their_parents(log):
    assert len(log.turns) > 1
    assert [turn.turn for turn in log.turns] == list(range(1, len(log.turns) + 1))
    assert all(turn.parent is None or turn.parent < turn.turn for turn in log.turns)
    assert log.info().id


def test_a_first_turn_or_a_compaction_lists_all_of_its_messages(log):
    for turn in log.turns:
        if turn.parent is None or turn.compacted:
            assert log.step(turn.turn).dropped is None


def test_a_turn_is_partial_exactly_when_it_says_what_is_missing(log):
    for turn in log.turns:
        assert (log.fidelity(turn.turn) is Fidelity.PARTIAL) == bool(log.missing(turn.turn))


def test_one_billed_pass_has_the_reported_size(log):
    for turn in log.turns:
        sizes = [usage.input for usage in log.usage(turn.turn)]
        assert turn.reported in sizes if turn.reported else not sizes


def test_the_request_body_holds_what_the_user_typed(session):
    for turn in session.turns:
        body = json.dumps(session.request(turn.turn))
        typed = [part.text for part in session.document(turn.turn).parts if part.typed]
        assert all(json.dumps(text)[1:-1] in body for text in typed)
    assert session.activity(1).prompt in [p.text.strip() for p in session.document(1).parts]


def test_parts_follow_each_other_and_add_up(session):
    for turn, counted in zip(session.turns, session.counts(), strict=True):
        document, start = session.document(turn.turn), 0
        for part in document.parts:
            assert (part.start, part.tokens >= 0, part.entered <= turn.turn) == (start, True, True)
            start += part.tokens
        assert (start, counted) == (document.size, document.counted)
        assert len({part.id for part in document.parts}) == len(document.parts)
        assert 0 < (document.threshold or document.window) <= document.window


def test_a_pass_over_the_turns_agrees_with_each_document(session):
    for delta in session.iter_deltas(range(1, len(session.turns) + 1)):
        document = session.document(delta.turn.turn)
        assert +delta.kinds() == +Counter(document.kinds)
        seen = [part.text for part in document.parts if part.kind is not Kind.UNSEEN]
        assert [segment.text for segment in delta.segments()] == seen


def test_a_compaction_plan_gives_each_part_one_fate(session):
    for turn in session.turns:
        document = session.document(turn.turn)
        fates = session.compaction_plan(document).part_fates
        assert [fate.part for fate in fates[: len(document.parts)]] == list(document.parts)
        assert all(fate.why.endswith(".") for fate in fates)
        assert all(0 <= fate.tokens_after <= fate.part.tokens for fate in fates)


def test_a_log_that_grows_reads_as_if_it_were_opened_again(reader, path):
    whole = path.read_bytes()
    cut_in_half(path)
    log = reader.logs.open(path, no_progress)
    assert not log.refresh()
    path.write_bytes(whole)
    assert log.refresh()
    again = reader.logs.open(path, no_progress)
    assert list(log.turns) == list(again.turns)
    assert log.step(len(log.turns)) == again.step(len(log.turns))


def test_a_thread_that_is_not_there_is_named(reader, path):
    with pytest.raises(CtxscopeError, match="no subagent 'nobody'"):
        reader.logs.open_thread(path, "nobody", no_progress)


def test_a_plan_sends_the_instruction_file_under_its_path(plan):
    file, *_ = (s for s in segments_of(plan.messages(FirstInput())) if RULE in s.text)
    assert (file.kind, file.path in PROJECT) == (Kind.INSTRUCTIONS, True)
    assert RULE in json.dumps(plan.request(FirstInput()))


def test_a_plan_holds_no_text_of_the_vendors_head(plan):
    assert [segment.text for segment in plan.head().segments if segment.text] == []


def test_a_plan_adds_the_prompt_and_the_reads(plan, root):
    segments = segments_of(plan.messages(FirstInput("Fix the cart", (root / "src/cart.py",))))
    assert [segment.text.strip() for segment in segments if segment.typed] == ["Fix the cart"]
    (read,) = (segment for segment in segments if segment.kind is Kind.FILES)
    assert (read.path, "total = 1" in read.text) == ("src/cart.py", True)


def test_a_read_injects_what_the_plan_says_it_triggers(plan, root):
    segments = segments_of(plan.messages(FirstInput(reads=(root / "src/cart.py",))))
    injected = [segment.path for segment in segments if segment.kind is Kind.RULES]
    triggered = [s.path for _, due in plan.triggered(["src/cart.py"]) for s in due]
    assert injected == triggered
    assert set(triggered) <= {segment.path for segment in plan.on_demand() if segment.trigger}


def test_project_only_sizes_do_not_depend_on_where_the_checkout_is(planning, root, tmp_path):
    elsewhere = committed(tmp_path / "a much longer name" / "for the same shop", PROJECT)
    here, there = (
        ctxscope.assemble(folder, agent=planning.name, read="src/cart.py", project_only=True)
        for folder in (root, elsewhere)
    )
    assert here.kinds == there.kinds


def test_no_agents_format_shows_outside_its_package():
    marks = re.compile(
        r"system-reminder|<command-|when_to_use|argument-hint|\\t→|Wall time|parentUuid"
        r"|session_context|projectHash|response_item"
    )
    package = Path(ctxscope.__file__).parent
    own = [folder for folder in (package / "agents").iterdir() if folder.is_dir()]
    leaks = [
        f"{file.relative_to(package)}: {found[0]}"
        for file in package.rglob("*.py")
        if not any(map(file.is_relative_to, own))
        if (found := marks.search(file.read_text("utf-8")))
    ]
    assert leaks == []
