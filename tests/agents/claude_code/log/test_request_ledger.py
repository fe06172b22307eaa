import pytest

from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import load, only, texts
from tests.support.ledger import MARK, SHAPE, Ledger, said
from tests.support.running import run

FIRST = said("user", "<system-reminder>\nonly in the ledger\n</system-reminder>\n", "one")
SECOND = [FIRST, said("assistant", "1"), said("user", "two")]


@pytest.fixture
def ledger():
    ledger = Ledger(ClaudeLog())
    ledger.log.prompt("one")
    ledger.log.reply("1", usage=usage(500), requestRef=ledger.request([FIRST], [FIRST]))
    ledger.log.prompt("two")
    ledger.log.reply("2", usage=usage(520), requestRef=ledger.request(SECOND))
    return ledger


def test_request_is_rebuilt_from_blobs_and_ordinary_records(ledger, tmp_path):
    body = run("cat", ledger.log.write(tmp_path / "s.jsonl"), "--format", "request").json
    assert body["messages"][-1]["content"][-1].pop("cache_control") == MARK
    assert body == {"model": "claude-sonnet-4-6", **SHAPE, "messages": SECOND}


def test_matching_digest_is_verified_and_ledger_text_is_labelled(ledger, tmp_path):
    document = load(ledger.log, tmp_path).document()
    assert document.fidelity == "verified"
    assert texts(document, "reminders") == [FIRST["content"][0]["text"]]
    assert only(document, kind="prompt").text == "two"


def test_blob_with_string_content_is_verified(ledger, tmp_path):
    stored = {"role": "system", "content": "Today is Monday."}
    ledger.log.prompt("three")
    request = ledger.request([*SECOND, said("system", stored["content"]), said("user", "three")])
    hash_ = ledger.log.records[-1]["tail"][0]
    ledger.log.raw({"type": "api-request-blob", "hash": hash_, "message": stored})
    ledger.log.reply("3", usage=usage(540), requestRef=request)
    assert load(ledger.log, tmp_path).document().fidelity == "verified"


def test_edited_blob_is_not_verified(ledger, tmp_path):
    blob = next(record for record in ledger.log.records if record["type"] == "api-request-blob")
    blob["message"] = said("user", "something else")
    assert load(ledger.log, tmp_path).document().fidelity == "rebuilt"


def test_missing_blob_falls_back_to_the_chain(ledger, tmp_path):
    log = ledger.log
    log.records = [record for record in log.records if record["type"] != "api-request-blob"]
    document = load(log, tmp_path).document()
    assert document.fidelity == "partial"
    assert texts(document, "history") + texts(document, "prompt") == ["one", "1", "two"]


def test_rejected_request_is_a_turn_with_an_estimated_total(ledger, tmp_path):
    ledger.log.prompt("three")
    ledger.request([*SECOND, said("assistant", "2"), said("user", "three")])
    session = load(ledger.log, tmp_path)
    document = session.document()
    assert (session.turns[-1].parent, session.turns[-1].cost) == (2, None)
    assert (document.turn, document.reported, document.fidelity) == (3, None, "verified")
    assert document.counted < document.total == sum(part.tokens for part in document.parts)


def test_rewritten_earlier_message_replaces_its_old_text(ledger, tmp_path):
    rewritten = said("user", "[cleared]")
    ledger.log.prompt("three")
    messages = [*SECOND[:2], rewritten, said("assistant", "2"), said("user", "three")]
    ledger.log.reply("3", usage=usage(540), requestRef=ledger.request(messages, [rewritten]))
    document = load(ledger.log, tmp_path).document()
    assert document.fidelity == "verified"
    assert [p.text for p in document.parts if p.text][3:] == ["one", "1", "[cleared]", "2", "three"]
    assert only(document, text="1").entered == 2


def test_long_context_beta_gives_the_window(tmp_path):
    ledger = Ledger(ClaudeLog())
    ledger.log.prompt("one")
    request = ledger.request([said("user", "one")], betas=["context-1m-2025-08-07"])
    ledger.log.reply("1", usage=usage(500), requestRef=request)
    document = load(ledger.log, tmp_path).document()
    assert (document.window, document.window_source) == (1_000_000, "log")
