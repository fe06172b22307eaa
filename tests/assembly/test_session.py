from itertools import accumulate

import pytest

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import busy_log, load, only


def steps_log(model, sizes):
    log = ClaudeLog(model=model)
    log.prompt("Tidy the configuration loader.")
    for number, size in enumerate(sizes):
        command = {"command": f"grep -rn RETRY_LIMIT_{number} src/"}
        log.call("Bash", command, "src/settings.py:14:MAX_RETRIES = 3\n" * 5, usage=usage(size))
    return log


def counts(log, folder, **options):
    session = load(log, folder, **options)
    return [session.document(turn.turn).counted for turn in session.turns]


def test_parts_follow_each_other_in_reading_order(tmp_path):
    parts = load(busy_log(), tmp_path).document(2).parts
    assert [part.start for part in parts] == [0, *accumulate(p.tokens for p in parts[:-1])]
    assert [part.kind for part in parts[:4]] == ["tools", "tools", "system", "unseen"]


def test_prompt_keeps_its_id_when_it_becomes_history(tmp_path):
    log = busy_log()
    log.prompt("And the fees.")
    log.reply("Done.", usage=usage(1_300))
    session = load(log, tmp_path)
    asked = only(session.document(4), kind="prompt")
    assert only(session.document(5), id=asked.id).kind == "history"


def test_what_outlives_compactions_has_been_there_since_it_first_entered(tmp_path):
    log = busy_log()
    log.compaction("Taxes next.", instructions={"CLAUDE.md": "Edited."}, preserved=log.last_round())
    log.reply("Yes.", usage=usage(900))
    document = load(log, tmp_path).document()
    assert only(document, kind="instructions").entered == only(document, kind="system").entered == 1
    assert only(document, kind="summary").entered == 5


def test_preserved_result_keeps_the_turn_it_entered_on(tmp_path):
    log = ClaudeLog()
    log.prompt("go")
    log.read("a.py", "a", usage=usage(900))
    kept = log.last_round()
    log.read("b.py", "b", usage=usage(1_000))
    log.compaction("Read two files.", preserved=kept + log.last_round())
    log.reply("ok", usage=usage(1_000))
    files = [(p.path, p.entered) for p in load(log, tmp_path).document().parts if p.path]
    assert files == [("a.py", 2), ("b.py", 3)]


def test_unlogged_text_sits_after_the_step_that_brought_it(tmp_path):
    model = "claude-sonnet-4-6"
    counted = counts(steps_log(model, [1] * 4), tmp_path)
    sizes = [size + extra for size, extra in zip(counted, [9000, 9000, 9110, 9110], strict=True)]
    parts = load(steps_log(model, sizes), tmp_path).document().parts
    unseen = [(at, p.tokens, p.entered) for at, p in enumerate(parts) if p.kind == "unseen"]
    assert unseen == [(0, 400, 1), (1, 8600, 1), (7, 110, 3)]


def test_model_switch_starts_the_reckoning_afresh(tmp_path):
    log = steps_log("claude-sonnet-4-6", [5_000, 6_000])
    log.model = "claude-opus-4-6"
    log.reply("ok", usage=usage(9_000))
    document = load(log, tmp_path).document()
    assert document.kinds["unseen"] == 9_000 - document.counted
    assert all(part.is_unseen_head for part in document.parts if part.kind == "unseen")


def test_counting_more_than_reported_warns_and_rescales_nothing(tmp_path):
    document = load(steps_log("claude-sonnet-4-6", [10, 20, 30]), tmp_path).document()
    assert document.total == 30 < document.counted == sum(p.tokens for p in document.parts)
    assert any("more than the 30 reported" in warning for warning in document.warnings)


def test_vocabulary_follows_the_usage_where_the_name_misleads(tmp_path):
    pytest.importorskip("ctok", reason="estimates cannot tell vocabularies apart")
    newer = counts(steps_log("claude-opus-4-7", [1] * 6), tmp_path)
    log = steps_log("claude-opus-4-6", [size + 20_000 for size in newer])
    assert load(log, tmp_path).document().tokenizer == "claude-4.7"
    assert load(log, tmp_path, tokenizer="claude-3.0").document().tokenizer == "claude-3.0"


def test_refresh_reads_appended_turns_and_starts_over_on_a_replaced_log(tmp_path):
    log, path = busy_log(), tmp_path / "s.jsonl"
    session = open_ref(str(log.write(path)), Options()).session
    assert (len(session.turns), session.refresh()) == (4, False)
    log.prompt("More.")
    log.reply("Yes.", usage=usage(1_400))
    log.append(path)
    assert (session.refresh(), session.document().total) == (True, 1_400)
    steps_log("claude-sonnet-4-6", [777]).write(path)
    assert (session.refresh(), len(session.turns), session.document().total) == (True, 1, 777)
