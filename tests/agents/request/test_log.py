import json

import pydantic
import pytest

import ctxscope
from ctxscope.agents.request import labels
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from tests.support import bodies
from tests.support.bodies import plain, said, write
from tests.support.running import run

each_format = pytest.mark.parametrize("make", bodies.FORMATS)


def texts(body):
    return [(p.kind, p.text) for p in ctxscope.load(body).document().parts if p.text]


@each_format
def test_every_format_gives_the_same_parts(make):
    document = ctxscope.load(make()).document()
    assert (document.agent, document.fidelity, document.reported) == ("request", "verified", None)
    assert [p.label for p in document.parts if p.kind == "tools" and p.text] == ["read"]
    assert texts(make())[1:] == [
        ("system", bodies.SYSTEM),
        ("history", bodies.FIRST),
        ("history", '{"path": "app.py"}'),
        ("tool_output", bodies.RESULT),
        ("history", bodies.REPLY),
        ("prompt", bodies.LAST),
    ]
    assert [p.text for p in document.parts if p.typed] == [bodies.FIRST, bodies.LAST]
    call, result = (p.call for p in document.parts if p.call and p.call.id)
    assert call == result


@each_format
def test_pretty_file_with_a_bom_is_given_back_whole(tmp_path, make):
    path = tmp_path / "body.json"
    path.write_text(json.dumps(make(), indent=2), encoding="utf-8-sig", newline="\r\n")
    assert run("cat", path, "--format", "request").json == make()
    shown = run("show", path, "--json").json
    assert shown["total"] == ctxscope.load(make()).document().total
    assert not [warning for warning in shown["warnings"] if "skipped" in warning]


@each_format
def test_typed_directive_reaches_the_analyses(tmp_path, make):
    path = write(tmp_path / "body.json", make())
    directives = run("dilution", path, "--json").json["directives"]
    assert bodies.FIRST in [directive["text"] for directive in directives]
    assert run("compaction", path, "--json").json["threshold"] is None
    assert "no compaction policy" in " ".join(run("compaction", path).out.split())


def test_parent_is_the_request_that_a_turn_extends():
    sent = [
        plain("a"),
        plain("x"),
        plain("a", "b", "c"),
        plain("x", "y", "z"),
        plain("a", "d", "e"),
    ]
    assert [turn.parent for turn in ctxscope.load(sent).turns] == [None, None, 1, 2, 1]


def test_moved_cache_breakpoint_keeps_the_parent():
    marked = [{"type": "text", "text": "a", "cache_control": {"type": "ephemeral"}}]
    assert ctxscope.load([plain(marked), plain("a", "b", "c")]).turns[1].parent == 1


def test_trace_sees_a_trimmed_history_lose_its_rule(tmp_path):
    rule = bodies.FIRST
    sent = [plain(rule), plain(rule, "b", "c"), plain(rule, "b", "c", "d", "e")]
    path = write(tmp_path / "r.jsonl", *sent, plain("c", "d", "e", "f", "g"))
    events = run("trace", rule, path, "--json").json["events"]
    assert [(event["turn"], event["event"]) for event in events] == [(1, "entered"), (4, "lost")]
    changes = run("diff", path, "--json").json["changes"]
    assert sorted(change["change"] for change in changes) == ["added"] * 2 + ["removed"] * 2


def test_only_the_last_of_equal_prompts_is_the_prompt(tmp_path):
    sent = [plain(*["go", "ok"] * n, "go") for n in range(4)]
    parts = ctxscope.load(sent).document().parts
    assert [(p.kind, p.entered) for p in parts if p.typed] == [
        ("history", 1), ("history", 2), ("history", 3), ("prompt", 4),
    ]  # fmt: skip
    assert run("dilution", write(tmp_path / "r.jsonl", *sent)).code == 0


def test_history_is_split_once_however_often_it_is_sent(monkeypatch):
    split, by_role = [], labels.by_role
    monkeypatch.setattr(labels, "by_role", lambda m: split.append(m) or by_role(m))
    ctxscope.load([plain(*map(str, range(2 * n + 1))) for n in range(30)]).document()
    assert len(split) == 59


def test_missing_model_is_assumed_aloud_and_can_be_given():
    body = {"messages": [said("user", "hello")]}
    document = ctxscope.load(body).document()
    assert "also fits Anthropic Messages" in document.warnings[0]
    assert f"{document.model} is assumed" in document.warnings[0]
    assert ctxscope.load(body, model="claude-opus-4-8").document().tokenizer == "claude-4.8"


@pytest.mark.parametrize(
    ("make", "key"), [(bodies.responses, "previous_response_id"), (bodies.gemini, "cachedContent")]
)
def test_body_that_refers_to_stored_text_is_partial(make, key):
    document = ctxscope.load(make() | {key: "abc"}).document()
    assert document.fidelity == "partial"
    assert any(key in warning for warning in document.warnings)


def test_preamble_is_estimated_only_for_claude_with_tools():
    def sized(**changes):
        parts = ctxscope.load(bodies.anthropic() | changes).document().parts
        return [part.basis for part in parts if not part.text]

    assert (sized(), sized(tools=[]), sized(model="glm-5")) == (["estimated"], [], [])


def test_tool_that_the_provider_defines_earns_a_warning():
    body = bodies.anthropic() | {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}
    assert "defines web_search_20250305" in ctxscope.load(body).document().warnings[0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"model": "m", "messages": "hi"}, "messages is not a list"),
        ({"model": "m", "messages": ["hi"]}, r"messages\[0\] is not an object"),
        ({"model": "m", "messages": [{"content": "hi"}]}, r"messages\[0\] has no role"),
        (plain(["hi"]), r"messages\[0\].content\[0\] is not an object"),
        (plain({1, 2}), "holds a set"),
        ({"model": "m"}, "no `messages`"),
        ([plain("a"), 7], "request 2"),
        ([], "holds no request"),
    ],
)
def test_bad_body_is_refused_with_its_cause(body, cause):
    with pytest.raises(ctxscope.CtxscopeError, match=cause):
        ctxscope.load(body).document()


def test_bad_record_is_skipped_and_named_and_batch_entries_are_unwrapped(tmp_path):
    batch = {"custom_id": "1", "body": plain("a")}, {"custom_id": "2", "params": plain("b")}
    listed = run("turns", write(tmp_path / "r.jsonl", batch[0], plain(7), batch[1]), "--json").json
    assert len(listed["turns"]) == 2
    assert "skipped record 2: messages[0].content" in listed["warnings"][0]


def test_bare_string_is_the_prompt():
    assert texts({"model": "gpt-5", "input": "hi"}) == [("prompt", "hi")]
    assert texts({"model": "gemini-2.5-pro", "contents": "hi"}) == [("prompt", "hi")]


def test_unknown_role_and_block_are_kept_as_parts():
    body = {"model": "m", "messages": [said("critic", "no"), said("user", [{"type": "new"}])]}
    assert texts(body) == [("history", "no"), ("files", '{"type": "new"}')]


def test_data_url_is_an_image_and_not_text():
    block = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 40_000}}
    (part,) = ctxscope.load(plain([block])).document().parts
    assert (part.label, part.text, part.basis) == ("Image", "", "estimated")


def test_given_body_is_copied_with_its_sdk_objects():
    class Block(pydantic.BaseModel):
        type: str = "text"
        text: str = "hello"

    body = plain([Block()])
    session = ctxscope.load(body)
    body["messages"].append(said("assistant", "later"))
    assert [part.text for part in session.document().parts] == ["hello"]


def test_refresh_finds_an_appended_request(tmp_path):
    path = write(tmp_path / "r.jsonl", plain("a"))
    session = open_ref(str(path), Options()).session
    assert not session.refresh()
    write(path, plain("a"), plain("a", "b", "c"))
    assert session.refresh()
    assert [turn.parent for turn in session.turns] == [None, 1]
