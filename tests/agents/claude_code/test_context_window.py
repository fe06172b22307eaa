import json

import pytest

import ctxscope
from fixtures.claude_log import ClaudeLog, usage
from tests.agents.claude_code.support import (
    MODEL,
    exchange,
    succeed,
)
from tests.support.documents import load
from tests.support.repositories import committed, write


def document(folder, model, size=1_000, /, version="2.1.328", **options):
    log = ClaudeLog(model=model, version=version, cwd=folder)
    log.prompt("hi")
    log.reply("ok", usage=usage(size))
    return load(log, folder, **options).document()


@pytest.mark.parametrize(
    ("model", "variables", "threshold"),
    [
        ("claude-opus-5-5", {}, 967_000),
        ("claude-sonnet-4-6", {}, 167_000),
        ("claude-opus-5-5", {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, 167_000),
        ("claude-opus-5-5", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "300000"}, 267_000),
        ("claude-opus-5-5", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "50000"}, 67_000),
        ("claude-opus-5-5", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "50"}, 490_000),
        ("claude-opus-5-5", {"CLAUDE_AUTOCOMPACT_PCT_OVERRIDE": "junk"}, 967_000),
        ("claude-opus-5-5", {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "8000"}, 979_000),
        ("claude-opus-5-5", {"DISABLE_AUTO_COMPACT": "1"}, None),
        ("claude-sonnet-4-5-20250929", {}, None),
        ("claude-sonnet-4-5", {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "200000"}, 167_000),
    ],
)
def test_threshold_is_the_observed_one(tmp_path, monkeypatch, model, variables, threshold):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert document(tmp_path, model).threshold == threshold


def test_older_client_has_a_threshold_for_every_model(tmp_path):
    assert document(tmp_path, "claude-sonnet-4-20250514", version="1.0.98").threshold == 155_000
    assert document(tmp_path, "claude-opus-4-5", version="2.1.25").threshold == 167_000


def test_project_settings_beat_the_users(tmp_path, home):
    for folder, size in ((home, 500_000), (tmp_path, 400_000)):
        (folder / ".claude").mkdir()
        settings = json.dumps({"autoCompactWindow": size})
        (folder / ".claude" / "settings.json").write_text(settings, "utf-8-sig")
    assert document(tmp_path, "claude-opus-5-5").threshold == 367_000


@pytest.mark.parametrize(
    ("model", "size", "options", "expected"),
    [
        ("claude-opus-4-6", 1_000, {}, (200_000, "agent")),
        ("claude-opus-4-6", 1_000, {"window": 5_000}, (5_000, "flag")),
        ("claude-opus-4-6", 1_000, {"model": "claude-opus-5-5"}, (1_000_000, "agent")),
        ("gpt-4o", 1_000, {}, (128_000, "catalog")),
        ("house-model", 1_200_000, {}, (2_000_000, "guess")),
    ],
)
def test_window_follows_the_order_of_trust(tmp_path, model, size, options, expected):
    shown = document(tmp_path, model, size, **options)
    assert (shown.window, shown.window_source) == expected


@pytest.mark.parametrize("setting", [f"{MODEL}[1m]", "sonnet[1m]"])
def test_window_is_a_million_when_only_the_settings_say_so(log, ask, home, setting):
    # https://github.com/graykode/abtop/issues/109
    exchange(log, "Hello.", "Hello.", 150_000)
    assert ask("show")["window"] == 200_000
    (home / ".claude" / "settings.json").write_text(json.dumps({"model": setting}))
    shown = ask("show")
    assert (shown["total"] / shown["window"], shown["window_source"]) == (0.15, "agent")


def test_turn_larger_than_the_usual_window_is_not_over_full(log, ask, home):
    exchange(log, "Hello.", "Hello.", 250_000)
    shown = ask("show")
    assert (shown["window"], shown["window_source"]) == (1_000_000, "guess")
    text = succeed("show", log.install(home)).out
    assert "guess" in text
    assert "125" not in text


def test_window_can_be_overridden(log, ask):
    exchange(log, "Hello.", "Hello.", 250_000)
    shown = ask("show", "--window", 500_000)
    assert (shown["window"], shown["window_source"]) == (500_000, "flag")


@pytest.mark.parametrize(
    ("version", "settings", "threshold"),
    [
        ("2.1.332", {}, 967_000),
        ("2.1.337", {}, 367_000),
        ("2.1.358", {"autoCompactEnabled": False}, None),
        ("2.1.358", {"autoCompactWindow": 1_000_000}, 967_000),
        (
            "2.1.358",
            {"modelSettings": {"claude-opus-5-6": {"autoCompactWindow": 200_000}}},
            167_000,
        ),
        (
            "2.1.358",
            {"modelSettings": {"claude-haiku-5-5": {"autoCompactWindow": 200_000}}},
            367_000,
        ),
        ("2.1.200", {}, None),
    ],
)
def test_a_long_windows_threshold_goes_by_version_and_settings(
    tmp_path, version, settings, threshold
):
    write(tmp_path, {".claude/settings.json": json.dumps(settings)})
    shown = document(tmp_path, "us.anthropic.claude-opus-5-6", version=version)
    assert (shown.window, shown.threshold) == (1_000_000, threshold)


def test_the_user_can_declare_the_window_of_another_vendors_model(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MAX_CONTEXT_TOKENS", "131072")
    assert document(tmp_path, "house-coder-32b").window == 131_072
    assert document(tmp_path, "claude-sonnet-4-6").window == 200_000


def test_the_roots_local_settings_and_managed_drop_ins_apply_in_a_subfolder(tmp_path, monkeypatch):
    root = committed(
        tmp_path / "repo", {"web/a": "", ".claude/settings.local.json": '{"model": "sonnet"}'}
    )
    assert ctxscope.assemble(root / "web").model == "claude-sonnet-5-6"
    write(tmp_path, {"managed/managed-settings.d/10.json": '{"model": "claude-sonnet-4-6"}'})
    monkeypatch.setenv("CTXSCOPE_MANAGED_DIR", str(tmp_path / "managed"))
    view = ctxscope.assemble(root / "web")
    assert (view.model, view.window) == ("claude-sonnet-4-6", 200_000)


def after_context_command(folder, text, **options):
    log = ClaudeLog(**options)
    log.prompt(f"<local-command-stdout>{text}</local-command-stdout>")
    log.reply("ok", usage=usage(30_000))
    return load(log, folder).document()


def test_logged_context_output_gives_the_window_the_threshold_and_the_unseen_head(tmp_path):
    text = (
        "\x1b[1mContext Usage\x1b[22m\n⛁ ⛀  claude-sonnet-4-5[1m] · 66k/1000k tokens (7%)\n"
        "⛁ System prompt: \x1b[2m3.0k tokens (1.5%)\n⛁ System tools: 14.6k tokens (7.3%)\n"
        "⛁ Memory files: 90k tokens (9%)\n⛝ Autocompact buffer: 45.0k tokens (22.5%)"
    )
    shown = after_context_command(
        tmp_path, text, model="claude-sonnet-4-5-20250929", version="2.0.55"
    )
    assert (shown.window, shown.window_source, shown.threshold) == (1_000_000, "log", 955_000)
    head = [(part.tokens, part.basis) for part in shown.parts if part.kind == "unseen"]
    rest = 30_000 - shown.counted - 17_600
    assert head == [(14_600, "estimated"), (3_000, "estimated"), (rest, "estimated")]


def test_a_newer_clients_context_output_gives_only_the_window_at_which_it_compacts(tmp_path):
    text = "## Context Usage\n\n**Model:** claude-opus-5-6  \n**Tokens:** 19.3k / 300k (5%)\n"
    shown = after_context_command(tmp_path, text, model="claude-opus-5-6", version="2.1.358")
    assert (shown.window, shown.threshold) == (1_000_000, 267_000)
