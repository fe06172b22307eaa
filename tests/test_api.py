import dataclasses

import pytest

import ctxscope
from tests.support.documents import busy_log
from tests.support.running import run


def test_session_gives_the_documents_that_show_prints(tmp_path):
    path = busy_log().write(tmp_path / "s.jsonl")
    session, shown = ctxscope.load(f"{path}@2"), run("show", f"{path}@2", "--json").json
    assert [turn.turn for turn in session.turns] == [1, 2, 3, 4]
    assert session.document().kinds == session.document(-3).kinds == shown["kinds"]


def test_path_object_is_never_a_turn_or_the_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("demo", "7"):
        path = busy_log().write(tmp_path / name).relative_to(tmp_path)
        assert len(ctxscope.load(path).turns) == 4


def test_count_agrees_with_the_command():
    text = "Je fiabilise la prod"
    counted = run("tokens", "--model", "gpt-5", "--json", stdin=text).json["total"]
    assert ctxscope.count(text, model="gpt-5") == counted > 0


def test_bad_input_raises_the_one_error():
    with pytest.raises(ctxscope.CtxscopeError, match="out of range"):
        ctxscope.load("demo").document(0)


def test_result_types_are_frozen_and_keyword_only():
    types = [getattr(ctxscope, name) for name in ctxscope.__all__]
    results = list(filter(dataclasses.is_dataclass, types))
    assert {ctxscope.Document, ctxscope.Part, ctxscope.Turn} <= set(results)
    for result in results:
        assert result.__dataclass_params__.frozen
        assert all(field.kw_only for field in dataclasses.fields(result))
