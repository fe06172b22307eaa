import ctxscope
from ctxscope.agents.gemini_cli.log import patches
from tests.agents.gemini_cli import logs


def test_a_patch_updates_then_removes_then_orders():
    records = {id_: {"id": id_, "content": id_} for id_ in "abcd"}
    records["b"]["toolCalls"] = [{"id": "x", "result": "long"}, {"id": "y", "result": "kept"}]
    patch = {
        "id": "a",
        "content": "new",
        "updates": [{"id": "b", "toolCalls": [{"id": "x", "result": "cut"}]}, {"id": "unknown"}],
        "removeIds": ["c"],
        "orderIds": ["b", "c", "a"],
    }
    last, second, first = patches.applied(records, patch)
    assert (last["id"], second["id"], first["content"]) == ("d", "b", "new")
    assert [call["result"] for call in second["toolCalls"]] == ["cut", "kept"]


def test_a_compression_that_is_logged_as_a_patch_is_a_compaction(home):
    summary = logs.user("s", "<state_snapshot>So far.</state_snapshot>")
    thanks = logs.reply("t", "Got it. Thanks for the additional context!", size=0)
    records = [logs.HEADER, logs.user("u", "Old."), logs.reply("r", "Done."), summary, thanks]
    records += [
        {"$patch": {"removeIds": ["u", "r"]}},
        logs.user("v", "New."),
        logs.reply("w", "Done."),
    ]
    session = ctxscope.load(logs.write(home, records))
    assert [turn.compacted for turn in session.turns] == [False, True]
    assert [part.text for part in session.document().parts if part.typed] == ["New."]


def test_a_reply_that_is_first_written_with_zeroed_usage_takes_the_later_one(home):
    zeroed = logs.reply("r", "Done.") | {"tokens": {"input": 0}}
    records = [logs.HEADER, logs.user("u", "Hi."), zeroed, logs.reply("r", "Done.", 7_000), zeroed]
    assert [turn.reported for turn in ctxscope.load(logs.write(home, records)).turns] == [7_000]
