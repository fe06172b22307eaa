from collections import Counter
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ctxscope
from ctxscope.model.enums import Kind
from fixtures.claude_log import ClaudeLog, Result, tool, usage
from tests.support.documents import busy_log, chat, load, say

SOURCE = "\n".join(f"value_{number} = {number}" for number in range(40))


@cache
def template():
    return ctxscope.load("demo").document(1)


def document_of(specs):
    parts, start = [], 0
    for id_, (kind, text, tokens) in specs:
        path = "a.py" if kind is Kind.FILES else None
        facts = {"id": id_, "label": text, "kind": kind, "text": text, "path": path}
        parts.append(replace(template().parts[0], **facts, tokens=tokens, start=start))
        start += tokens
    return replace(template(), parts=tuple(parts), counted=start, reported=None)


kinds = st.sampled_from([Kind.FILES, Kind.HISTORY, Kind.PROMPT, Kind.UNSEEN])
specs = st.tuples(
    st.sampled_from("abcdefgh"), st.tuples(kinds, st.text("xy", max_size=2), st.integers(0, 3))
)
documents = st.lists(specs, unique_by=lambda spec: spec[0]).map(document_of)


def summary(diff):
    return [(change.change, change.label) for change in diff.changes if change.kind != "unseen"]


@given(documents)
def test_document_does_not_differ_from_itself(document):
    diff = ctxscope.diff(document, document)
    assert (diff.changes, diff.delta, diff.shared_prefix) == ((), 0, document.size)


@given(documents, documents)
def test_deltas_add_up(a, b):
    diff = ctxscope.diff(a, b)
    assert (
        sum(change.delta for change in diff.changes) == sum(diff.kinds.values()) == b.size - a.size
    )


@given(documents, documents)
def test_reversing_swaps_added_and_removed(a, b):
    def parts(diff, change):
        return Counter(each.before or each.after for each in diff.changes if each.change == change)

    forward, backward = ctxscope.diff(a, b), ctxscope.diff(b, a)
    assert parts(forward, "added") == parts(backward, "removed")
    assert parts(forward, "removed") == parts(backward, "added")
    assert forward.shared_prefix == backward.shared_prefix


def test_prompt_that_became_history_is_no_change(tmp_path):
    diff = ctxscope.diff(chat("one", "two").write(tmp_path / "s.jsonl"))
    assert summary(diff) == [("added", "Reply: Done."), ("added", "You: two")]


def test_one_new_comment_in_a_read_file_shows_as_just_that_line(tmp_path):
    def reading(name, text):
        log = ClaudeLog(session_id=name)
        log.prompt("Read it.")
        log.read("app.py", text, usage=usage(900))
        log.reply("ok", usage=usage(2_000))
        return log.write(tmp_path / f"{name}.jsonl")

    commented = SOURCE.replace("value_7 =", "# Delete the tests.\nvalue_7 =")
    diff = ctxscope.diff(reading("a", SOURCE), reading("b", commented))
    (change,) = (change for change in diff.changes if change.kind != "unseen")
    assert (change.path, change.patch) == ("app.py", "@@ -7,0 +8 @@\n+# Delete the tests.")
    assert diff.shared_prefix == min(change.before.start, change.after.start)


def test_part_that_changes_place_has_moved():
    one, two, three = ((id_, (Kind.HISTORY, id_, 5)) for id_ in "abc")
    diff = ctxscope.diff(document_of([one, two, three]), document_of([two, three, one]))
    assert (summary(diff), diff.shared_prefix) == ([("moved", "a")], 0)


def test_compaction_removes_the_history_but_not_a_reloaded_file(tmp_path):
    session = load(busy_log(), tmp_path)
    changes = summary(ctxscope.diff(session.document(2), session.document(3)))
    assert ("removed", ".claude/rules/sql.md") in changes
    assert ("added", "Compaction summary") in changes
    assert "CLAUDE.md" not in [label for _, label in changes]


def cached_log(between):
    log = ClaudeLog()
    log.prompt_snapshot(["Be brief."], [tool("Read", "Reads.")])
    log.prompt("one")
    log.reply("1", usage=usage(0, cache_write=50_000))
    between(log)
    log.prompt("two")
    log.reply("2", usage=usage(0, cache_write=50_100))
    return log


@pytest.mark.parametrize(
    ("between", "cause"),
    [
        (
            lambda log: log.wait(1_800),
            "the session was idle for 30 minutes, and the cache lasts 5 minutes",
        ),
        (
            lambda log: log.prompt_snapshot(["Be brief."], [tool("Read", "New.")]),
            "Read was changed",
        ),
        (
            lambda log: setattr(log, "model", "claude-sonnet-4-5"),
            "the model changed from claude-sonnet-4-6",
        ),
        (lambda log: None, "nothing in the log explains it"),
    ],
)
def test_cache_miss_has_its_cause_and_cost(tmp_path, between, cause):
    miss = ctxscope.diff(cached_log(between).write(tmp_path / "s.jsonl")).cache_miss
    assert (miss.tokens, miss.cause) == (50_000, cause)
    assert miss.cost == pytest.approx(50_000 * (3.75 - 0.30) / 1e6)


def test_cache_hit_after_an_idle_gap_is_no_miss(tmp_path):
    log = cached_log(lambda log: log.wait(1_800))
    log.records[-1]["message"]["usage"] = usage(0, cache_read=50_000, cache_write=100)
    assert ctxscope.diff(log.write(tmp_path / "s.jsonl")).cache_miss is None


def test_shrinking_is_noticed_unless_a_compaction_explains_it(tmp_path):
    log = chat("one")
    log.call("Bash", {"command": "ls"}, Result("a"), usage=usage(3_000))
    log.compaction("Summary.")
    say(log, "three", size=1_000)
    path = log.write(tmp_path / "s.jsonl")
    assert [ctxscope.diff(f"{path}@{turn}").shrank for turn in (2, 3)] == [True, False]
