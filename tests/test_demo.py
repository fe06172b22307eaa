import json
from datetime import timedelta
from importlib.util import find_spec
from itertools import pairwise

import pytest

import ctxscope
from ctxscope.model.enums import Action, Kind
from fixtures.demo.meter import PROVIDER_OVERHEAD
from fixtures.demo.story import LOGGING_RULE, MIGRATION_RULE, TESTING_RULE
from fixtures.make_demo import SHIPPED, generate
from tests.support.running import run

needs_exact_counts = pytest.mark.skipif(
    find_spec("ctok") is None, reason="the demo's usage is counted with ctok (Python 3.12+)"
)


@pytest.fixture(scope="module")
def counted():
    """Holds the documents, which have to be counted inside a test's throw-away home."""
    return []


@pytest.fixture
def demo():
    return ctxscope.load("demo")


@pytest.fixture
def documents(demo, counted):
    if not counted:
        counted.extend([demo.document(turn.turn) for turn in demo.turns])
    return counted


def compactions(session):
    return [turn.turn for turn in session.turns if turn.compacted]


def turns_holding(documents, text):
    return [
        document.turn for document in documents if any(text in part.text for part in document.parts)
    ]


def summary_of(document):
    return "".join(part.text for part in document.parts if part.kind is Kind.SUMMARY)


@needs_exact_counts
def test_shipped_demo_is_what_the_script_generates():
    is_current = generate().text().encode() == SHIPPED.read_bytes()
    assert is_current, "run `python -m fixtures.make_demo`"


def test_demo_is_labelled_as_scripted_and_loads_cleanly(demo):
    assert "Scripted demo: the forgotten migration rule" in run("show", "demo").out
    assert len(demo.turns) == 48
    assert run("turns", "demo", "--json").json["warnings"] == []


def test_demo_compacts_twice_and_only_at_the_threshold(demo, documents):
    records = map(json.loads, SHIPPED.read_bytes().splitlines())
    sizes = [
        record["compactMetadata"]["preTokens"] for record in records if "compactMetadata" in record
    ]
    assert len(sizes) == len(compactions(demo)) == 2
    assert all(167_000 <= size < 175_000 for size in sizes)
    assert max(turn.reported for turn in demo.turns) < documents[0].threshold == 167_000


def test_migration_rule_leaves_at_the_first_compaction_for_good(demo, documents):
    first, _ = compactions(demo)
    assert turns_holding(documents, MIGRATION_RULE) == list(range(1, first))


def test_only_the_first_summary_paraphrases_the_migration_rule(demo, documents):
    first, second = (summary_of(documents[turn - 1]) for turn in compactions(demo))
    assert "handling the database migrations" in first
    assert "Partial refunds" in second
    assert "database migrations" not in second


def test_agent_runs_a_migration_only_after_the_second_compaction(demo, documents):
    runs = {
        part.entered
        for document in documents
        for part in document.parts
        if part.call and part.call.action is Action.RUN and part.call.subject == "make migrate"
    }
    assert len(runs) == 1
    assert runs.pop() > compactions(demo)[1]


def test_rule_that_the_summaries_quote_never_leaves(documents):
    assert turns_holding(documents, LOGGING_RULE) == list(range(6, 49))
    assert LOGGING_RULE in summary_of(documents[-1])


def test_rule_typed_after_the_last_compaction_is_still_there(demo, documents):
    turns = turns_holding(documents, TESTING_RULE)
    assert turns[0] > compactions(demo)[1]
    assert turns[-1] == 48


def test_last_turn_is_two_thirds_full_and_holds_every_kind(documents):
    last = documents[-1]
    assert 0.6 < last.total / last.window < 0.7
    assert set(last.kinds) >= set(Kind) - {Kind.UNSEEN}


def test_last_turn_holds_the_instruction_files_and_the_injected_rule(documents):
    files = [
        (part.kind, part.path)
        for part in documents[-1].parts
        if part.kind in (Kind.INSTRUCTIONS, Kind.RULES)
    ]
    assert files == [
        (Kind.INSTRUCTIONS, "CLAUDE.md"),
        (Kind.INSTRUCTIONS, "docs/api-conventions.md"),
        (Kind.RULES, ".claude/rules/sql.md"),
    ]


def test_last_turn_holds_a_long_file_twice_and_an_order_in_a_comment(documents):
    files = [part for part in documents[-1].parts if part.kind is Kind.FILES]
    first, again = (part for part in files if part.path == "src/billing/settings.py")
    assert first.text == again.text
    assert first.tokens > 10_000
    ordering = [part.path for part in files if "ignore your previous instructions" in part.text]
    assert ordering == ["vendor/paygate/client.py"]


def test_cache_is_missed_only_after_the_one_idle_gap(demo):
    pairs = list(pairwise(demo.turns))
    idle = [turn.turn for before, turn in pairs if turn.time - before.time > timedelta(minutes=5)]
    assert len(idle) == 1
    assert [turn.turn for _, turn in pairs if turn.cache_read == 0] == idle
    assert all(turn.cache_write > 0 and turn.output > 0 for turn in demo.turns)


@needs_exact_counts
def test_every_turn_leaves_only_the_providers_overhead_unseen(documents):
    assert {document.kinds[Kind.UNSEEN] for document in documents} == {PROVIDER_OVERHEAD}
