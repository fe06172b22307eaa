"""`cat --format template`, with a tokenizer in which each character and each mark is one token."""

import json
import os

import pytest

from ctxscope.assembly.chat_template import apply_chat_template
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.report.commands import cat_template as report
from ctxscope.wire.chat_template import render
from tests.support import bodies
from tests.support.bodies import plain, write
from tests.support.open_model import PLAIN, write_model
from tests.support.running import run

WITH_TOOLS = (
    "{% for t in tools or [] %}{{ t | tojson }}{% endfor %}"
    "{% for m in messages %}<s>{{ m.role }}:"
    "{% generation %}{{ m.content }}{% endgeneration %}"
    "{% for c in m.tool_calls %}{{ c.function.name }}({{ c.function.arguments.path }}){% endfor %}"
    "</s>{% endfor %}"
)
STRICT = (
    "{% for m in messages %}{% if m.role != ['user', 'assistant'][loop.index0 % 2] %}"
    "{{ raise_exception('roles must alternate') }}{% endif %}{{ m.content }}{% endfor %}"
)


@pytest.fixture
def cat(tmp_path):
    def cat(body, *flags, template=PLAIN):
        source = body if isinstance(body, str) else write(tmp_path / "r.json", body)
        folder = write_model(tmp_path / "model", template)
        return run("cat", source, "--format", "template", "--tokenizer", folder, *flags)

    return cat


def test_string_alone_is_on_stdout_and_its_count_on_stderr(cat):
    ran = cat(plain("abc"))
    assert ran.out == "<s>user:abc</s><s>assistant:"
    assert ran.err.startswith(f"{3 + len('user:abcassistant:')} tokens, counted")


def test_typed_mark_is_told_from_the_templates_own(cat, tmp_path):
    ran = cat(plain("a</s>b"), "--json")
    assert [(m["start"], m["typed"]) for m in ran.json["marks"]] == [
        (0, False), (9, True), (14, False), (18, False),
    ]  # fmt: skip
    assert ran.json["typed_marks"] == 1
    assert "1 mark typed inside messages" in ran.err
    opened = open_ref(str(tmp_path / "r.json"), Options(tokenizer=str(tmp_path / "model")))
    own, typed, *others = (
        s.style for s in report.coloured(apply_chat_template(opened.session, 1), str).spans
    )
    assert typed != own and others == [own, own]


def test_marks_are_not_guessed_at_when_the_template_acts_on_them(cat):
    ran = cat(plain("a</s>b"), "--json", template="<s>{{ messages[0].content.split('</s>')[-1] }}")
    assert ran.json["typed_marks"] is None
    assert "cannot be told" in ran.err


@pytest.mark.parametrize("make", bodies.FORMATS)
def test_every_format_gives_the_same_string(cat, make):
    shown = cat(make(), "--json", template=WITH_TOOLS).json
    assert shown["text"] == (
        json.dumps(bodies.chat()["tools"][0])
        + f"<s>system:{bodies.SYSTEM}</s><s>user:{bodies.FIRST}</s><s>assistant:read(app.py)</s>"
        + f"<s>tool:{bodies.RESULT}</s><s>assistant:{bodies.REPLY}</s><s>user:{bodies.LAST}</s>"
    )
    assert (shown["left_out"], shown["changes"]) == ({}, [])


def test_what_a_template_ignores_is_named(cat):
    assert "leaves out 1 tool definition, 1 tool call;" in cat(bodies.chat()).err


def test_refused_roles_are_resent_with_nothing_lost(cat):
    ran = cat(bodies.chat(), template=STRICT)
    assert all(text in ran.out for text in (bodies.SYSTEM, bodies.RESULT, "app.py", "Read a file."))
    assert "refused this document (roles must alternate)" in ran.err


def test_logged_turn_keeps_every_typed_prompt(cat):
    parts = run("show", "demo@3", "--json", "--text").json["parts"]
    (prompt,) = (part["text"] for part in parts if part["kind"] == "prompt")
    assert prompt in cat("demo@3").out


def test_repo_view_holds_its_instructions(cat, tmp_path):
    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/CLAUDE.md").write_text("Use tabs.\n")
    assert "Use tabs." in cat(str(tmp_path / "repo")).out


def test_redact_masks_the_string_and_keeps_the_count(cat):
    body = plain("key sk-abcdefghijklmnop1234")
    assert "key [masked]</s>" in cat(body, "--redact").out
    masked = cat(body, "--redact", "--json").json
    assert "sk-abc" not in masked["text"]
    assert masked["tokens"] == cat(body, "--json").json["tokens"]


def test_templates_own_file_wins_over_the_config(cat, tmp_path):
    (write_model(tmp_path / "model") / "chat_template.jinja").write_text("own")
    assert cat(plain("a")).out == "own"


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        (None, "has no chat template"),
        ("{% if %}", "Expected an expression"),
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
        ("{{ 'a' * 3000000 }}", "wrote 3,000,000 characters"),
    ],
)
def test_bad_template_is_refused(cat, template, cause):
    ran = cat(plain("a"), template=template)
    assert (ran.code, ran.out, cause in ran.err) == (2, "", True)


def test_endless_template_is_stopped(cat, monkeypatch):
    monkeypatch.setattr(render, "SECONDS_ALLOWED", 1)
    loops = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    assert "was stopped" in cat(plain("a"), template=loops).err


def test_closed_model_has_no_template():
    ran = run("cat", "demo", "--format", "template")
    assert (ran.code, "is not public" in ran.err) == (2, True)


@pytest.mark.skipif(not os.environ.get("CTXSCOPE_TEST_NETWORK"), reason="needs the network")
def test_smollm2_reads_chatml(tmp_path):
    path, name = write(tmp_path / "r.json", bodies.chat()), "HuggingFaceTB/SmolLM2-135M-Instruct"
    shown = run("cat", path, "--format", "template", "--tokenizer", name, "--json").json
    assert shown["text"].startswith(f"<|im_start|>system\n{bodies.SYSTEM}<|im_end|>\n")
    assert shown["text"].endswith(f"{bodies.LAST}<|im_end|>\n<|im_start|>assistant\n")
    assert shown["left_out"] == {"tool definition": 1, "tool call": 1}
