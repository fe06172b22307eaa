import csv
import io
import json
import os
import re
import sqlite3
import zlib
from contextlib import chdir, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest

from ctxscope.assembly import attributions
from ctxscope.cache import kv
from ctxscope.workspace.projects import project_root
from fixtures.claude_log import ClaudeLog, usage
from tests.analysis.cost.logs import BilledLog
from tests.support.repositories import committed, git
from tests.support.running import run


def install(home, number=1, turns=2, **options):
    log = BilledLog(number, **options)
    for _ in range(turns):
        log.answer()
    log.path = log.install(home)
    return log


def cost(*flags, **options):
    return run("cost", *flags, "--json", **options).json


def rows(by, *flags, field="cost"):
    return {row["key"]: row[field] for row in cost("--all-projects", "--by", by, *flags)["rows"]}


def test_a_request_that_is_in_two_logs_counts_once(home):
    log = install(home)
    alone = cost("--all-projects")
    log.path.with_name("ffffffff-0000-4000-8000-000000000001.jsonl").write_text(log.text())
    assert cost("--all-projects")["total"] == alone["total"] > 0


def test_subagents_are_included_under_their_type(home):
    log = BilledLog()
    task = {"subagent_type": "Explore", "prompt": "List the tests."}
    log.call("Agent", task, "None.", usage=log.billed())
    log.answer()
    path = log.install(home)
    subagent = ClaudeLog(isSidechain=True, agentId="a1", session_id=log.session_id)
    subagent.prompt("List the tests.")
    subagent.reply("There are none.", usage=usage(100_000, output=0))
    subagent.write(path.with_suffix("") / "subagents" / "agent-a1.jsonl")
    assert rows("kind")["subagents"] == pytest.approx(0.30)
    assert rows("subagent")["Explore"] > 0.30
    assert cost(path)["total"] == pytest.approx(run("turns", path, "--json").json["total_cost"])


def test_a_period_cuts_by_request(home):
    log = BilledLog(start=datetime.now(UTC) - timedelta(days=3))
    log.answer()
    log.wait(2.5 * 86_400)
    log.answer()
    log.install(home)
    recent, earlier = (cost("--all-projects", flag, "1d") for flag in ("--since", "--until"))
    assert recent["requests"] == earlier["requests"] == 1
    assert recent["total"] + earlier["total"] == pytest.approx(cost("--all-projects")["total"])


def test_an_empty_period_says_so(home):
    install(home)
    ran = run("cost", "--all-projects", "--until", "2020-01-01")
    assert (ran.code, "No session of any project made a request until" in ran.prose) == (0, True)
    assert cost("--all-projects", "--until", "2020-01-01")["rows"] == []


@pytest.mark.parametrize("when", ["soon", "7", "2026-13-01", ""])
def test_a_bad_time_is_refused(when):
    assert run("cost", "--since", when).code == 2


def test_worktrees_are_one_project(home, tmp_path):
    root = committed(tmp_path / "shop", {"a.py": "pass\n"})
    git(root, "worktree", "add", str(tmp_path / "elsewhere"))
    for number, cwd in enumerate([root, tmp_path / "elsewhere", tmp_path / "other"]):
        install(home, number, cwd=cwd)
    assert rows("project", field="count") == {"shop": 4, "other": 2}
    assert cost("--since", "2020-01-01", cwd=root)["sessions"] == 2


@pytest.mark.parametrize(
    "cwd",
    [
        "/gone/shop/.claude/worktrees/fix/src",
        "/gone/shop/.worktrees/fix",
        "/gone/shop.worktrees/fix",
        "/gone/worktrees/shop/fix",
        "/gone/.codex/worktrees/1a2b/shop",
    ],
)
def test_a_deleted_worktree_is_known_by_its_path(cwd):
    assert project_root(cwd) == "/gone/shop"


def test_an_unreadable_log_is_named_and_the_rest_are_summed(home):
    install(home, 1)
    install(home, 2).path.write_bytes(b"\x00\xff not json\n" * 9)
    found = cost("--all-projects")
    assert found["sessions"] == 1
    assert "00000002-" in found["warnings"][0]


def test_a_model_with_no_price_is_counted_in_tokens_and_named(home):
    install(home, 1)
    install(home, 2, model="house-model")
    found = cost("--all-projects")
    assert (found["requests"], found["unpriced"]) == (4, 2)
    tokens = rows("model", field="tokens")
    assert tokens["house-model"] == tokens["claude-sonnet-4-6"]
    assert "house-model has no known price" in run("cost", "--all-projects").prose


def install_with_skills(home, sessions):
    for number in range(sessions):
        log = BilledLog(number)
        log.skill_listing({"shop:deploy": "Ships the shop.", "audit": "Checks.", "seed": "Fills."})
        if number == 0:
            log.call("Skill", {"skill": "deploy"}, "Launching.", usage=log.billed())
            log.run("ls && cat .claude/skills/seed/SKILL.md")
        log.answer()
        log.install(home)
    return {use["name"]: use["state"] for use in cost("--all-projects")["extensions"]}


def test_a_skill_is_unused_only_if_enough_sessions_show_it(home):
    used = {"shop:deploy": "used", "seed": "used"}
    assert install_with_skills(home, 2) == used | {"audit": "not_observed"}
    assert install_with_skills(home, 5) == used | {"audit": "unused"}
    assert "1 skill never used" in run("cost", "--all-projects").prose


def test_servers_are_not_observed_where_the_logs_lack_their_schemas(home):
    install(home)
    assert "Not observed: 1 of 1" in run("cost", "--all-projects", "--by", "server").prose


@pytest.mark.parametrize("name", ["=cmd()", "+1.py", "-1.py", "@x", "\t=1"])
def test_a_csv_cell_never_acts_as_a_formula(home, name):
    log = BilledLog()
    log.look(name)
    log.answer()
    text = run("cost", log.install(home), "--by", "file", "--csv").out
    keys = [row["key"] for row in csv.DictReader(io.StringIO(text))]
    assert sorted(keys) == [f"'{name.strip()}", "(other)"]


def test_the_guides_query_adds_up_a_teams_rows(home, tmp_path):
    guide = (Path(__file__).parents[2] / "docs/guide/cost.md").read_text("utf-8")
    (query,) = re.findall(r"```sql\n(.*?)```", guide, re.DOTALL)
    log = BilledLog()
    log.run("cd web && npm test")
    log.answer()
    log.install(home)
    (tmp_path / "costs").mkdir()
    for name in ("laptop", "desktop"):
        text = run("cost", "--all-projects", "--by", "command", "--csv").out
        (tmp_path / "costs" / f"{name}.csv").write_text(text)
    with chdir(tmp_path), duckdb.connect() as database:
        found = database.sql(query).fetchall()
    assert found == [("npm test", pytest.approx(2 * rows("command")["npm test"], abs=0.005), 2, 2)]


def test_a_session_is_counted_again_only_when_its_content_changes(home, monkeypatch):
    log = install(home)
    before = cost("--all-projects")
    with monkeypatch.context() as patched:
        patched.setattr(attributions, "attribute", lambda *_: pytest.fail("counted again"))
        assert cost("--all-projects") == before
    status = log.path.stat()
    log.path.write_text(log.text().replace('"output_tokens":100', '"output_tokens":900'))
    os.utime(log.path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert cost("--all-projects")["tokens"]["output"] == 1_800


def test_the_cache_holds_no_conversation_text(home):
    log = BilledLog()
    log.answer("Rename the zanzibar table.")
    log.run("psql -c 'drop table zanzibar'")
    log.answer()
    log.install(home)
    assert "zanzibar" in run("cost", "--all-projects", "--by", "prompt").out
    kv.close()
    with closing(sqlite3.connect(home / "cache" / kv.FILE_NAME)) as database:
        values = [value for (value,) in database.execute("SELECT value FROM facts")]
    starts = ((value, value.find(b"\x78\x01")) for value in values if len(value) > 200)
    stored = b"".join(zlib.decompressobj().decompress(v[at:]) for v, at in starts if at >= 0)
    assert b"psql" in stored
    assert b"zanzibar" not in stored + b"".join(values)


@pytest.mark.filterwarnings("ignore:.*multi-threaded")  # Only the test runner has threads.
def test_several_processes_give_the_same_bill(home, monkeypatch):
    for number in range(3):
        install(home, number, turns=number + 1)
    alone = cost("--all-projects")
    monkeypatch.setenv("CTXSCOPE_CACHE_DIR", str(home / "another-cache"))
    monkeypatch.setattr(attributions, "_WORTH_A_PROCESS", 1)
    monkeypatch.setattr(attributions, "_cores", lambda: 2)
    assert json.dumps(cost("--all-projects")) == json.dumps(alone)


def test_the_default_report_fits_one_screen():
    assert len(run("cost", "demo", env={"COLUMNS": "100"}).out.splitlines()) <= 40


def test_a_folder_of_the_commands_name_is_pointed_to(tmp_path):
    (tmp_path / "cost").mkdir()
    assert "./cost" in run("cost", "demo", cwd=tmp_path).err


def test_a_price_for_one_model_leaves_the_others_alone(home):
    install(home, 1)
    install(home, 2, model="local:7b")
    before = rows("model")
    assert "--price local:7b:input=N,output=N" in run("cost", "--all-projects").err
    after = rows("model", "--price", "LOCAL:7b:input=1,output=0")
    assert after == pytest.approx(before | {"local:7b": (20_000 + 20_200) / 1e6})


def test_sessions_and_cost_give_a_worktree_the_same_project(home):
    install(home, cwd="/work/shop/.worktrees/3")
    assert list(rows("project")) == ["shop"]
    assert re.search(r" shop +Fix the totals", run("sessions", "--all").out)


def test_advice_on_a_period_keeps_its_totals_apart_from_its_example(home):
    for number in (1, 2):
        log = BilledLog(number)
        log.reply("Read.", usage=log.billed(then_grows=160_000))
        log.prompt("Go on.")
        for _ in range(60):
            log.answer()
        log.install(home)
    prose = run("advise", "--all-projects").prose
    assert "Compacting 2 long sessions at 100,000 would have saved" in prose
    assert "The longest passed 100,000 tokens on turn 2, and grew to 191,800 (in session" in prose
