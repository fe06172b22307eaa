import os

import pytest

from fixtures.claude_log import ClaudeLog, usage
from tests.support.documents import busy_log
from tests.support.repositories import git
from tests.support.running import run


def install(home, cwd, session_id, written=0):
    log = ClaudeLog(cwd=cwd, session_id=session_id)
    log.prompt(f"about {session_id}")
    log.reply("ok", usage=usage(900))
    path = log.install(home)
    if written:
        os.utime(path, (written, written))
    return path


def listed(cwd, *flags):
    return [each["id"] for each in run("sessions", "--json", *flags, cwd=cwd).json["sessions"]]


@pytest.fixture
def repo(tmp_path):
    root = tmp_path / "shop"
    (root / "src" / "deep").mkdir(parents=True)
    git(root, "init")
    git(root, "commit", "--allow-empty", "-m", "Start")
    return root


@pytest.mark.parametrize(
    ("arguments", "turn"),
    [([], 4), (["2"], 2), (["-2"], 3), (["5e55@1"], 1), (["5-0001@-1"], 4), (["--turn", "-4"], 1)],
)
def test_turn_is_named_in_any_of_its_forms(home, repo, arguments, turn):
    busy_log(cwd=repo, session_id="5e55-0001").install(home)
    assert run("show", *arguments, "--json", cwd=repo).json["turn"] == turn


def test_existing_path_wins_over_the_turn_syntax(tmp_path):
    assert run("show", busy_log().write(tmp_path / "log@2"), "--json").json["turn"] == 4


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        ("", "", "is empty"),
        ("\n\n", "", "is empty"),
        ("# Notes\nhello\n", "", "is not a"),
        ('{"name": "package"}\n', "", "is not a"),
        ('{"type": "queue-operation"}\n', "", "no request"),
        (busy_log().text(), "@5", "turns 1 to 4"),
        (busy_log().text(), "@0", "out of range"),
        (busy_log().text(), ".missing", "is not a file"),
    ],
    ids=range(8),
)
def test_bad_input_exits_2_with_the_cause(tmp_path, content, suffix, cause):
    (tmp_path / "s.jsonl").write_text(content)
    ran = run("show", f"s.jsonl{suffix}", cwd=tmp_path)
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err
    assert "s.jsonl" in ran.err


def test_misspelt_flag_is_not_taken_for_a_reference():
    ran = run("show", "--jsno")
    assert (ran.code, "--json" in ran.err) == (2, True)


def test_log_saved_by_an_editor_reads_like_a_clean_one(tmp_path):
    path = busy_log().write(tmp_path / "s.jsonl")
    clean = run("show", path, "--json", "--text").json
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n").rstrip())
    assert run("show", path, "--json", "--text").json == clean


def test_ambiguous_id_lists_the_candidates(home, repo):
    for name in ("abc-1", "abc-2"):
        install(home, repo, name)
    ran = run("show", "ABC")
    assert (ran.code, "abc-1" in ran.err, "abc-2" in ran.err) == (2, True, True)


def test_project_is_every_worktree_and_this_one_comes_first(home, repo, tmp_path):
    tree = tmp_path / "feature"
    git(repo, "worktree", "add", str(tree))
    git(repo / "src" / "deep", "init")
    install(home, repo / "src", "in-main", written=1_000)
    install(home, tree, "in-tree", written=2_000)
    install(home, repo / "src" / "deep", "nested-repository")
    install(home, tmp_path / "shop-two", "elsewhere")
    assert listed(repo / "src") == listed(tree) == ["in-tree", "in-main"]
    assert "latest session is in-main" in run(cwd=repo).out
    assert "latest session is in-tree" in run(cwd=tree).out
    assert len(listed(repo, "--all")) == 4


def test_folder_outside_git_finds_sessions_started_above_it(home, tmp_path):
    (tmp_path / "notes" / "drafts").mkdir(parents=True)
    install(home, tmp_path / "notes", "plain")
    install(home, home, "at-home")
    assert listed(tmp_path / "notes" / "drafts") == ["plain"]


def test_other_live_sessions_are_named_and_an_empty_one_is_passed_over(home, repo):
    install(home, repo, "older")
    install(home, repo, "newer", written=repo.stat().st_mtime + 100)
    unused = ClaudeLog(cwd=repo, session_id="unused")
    unused.prompt("not sent yet")
    os.utime(unused.install(home), (4e9, 4e9))
    out = run("show", cwd=repo).out
    assert "latest session is newer" in out
    assert "older" in out


def test_with_no_session_it_says_where_it_looked_and_shows_the_repo_view(home, repo):
    for command in ("show", "sessions"):
        out = run(command, cwd=repo, env={"COLUMNS": "400"}).out
        assert str(home / ".claude" / "projects") in out
        assert "ctxscope demo" in out
    assert run("--json", cwd=repo).json["fidelity"] == "predicted"


def test_short_ref_in_the_listing_opens_its_session(home, repo):
    install(home, repo, "12345678-aaaa")
    ref = run("sessions", cwd=repo).out.splitlines()[3].split()[0]
    assert run("show", ref, "--json").json["source"].endswith("12345678-aaaa.jsonl")


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("ctxscope tu", "turns"),
        ("ctxscope de", "demo"),
        ("ctxscope show ab", "abc-1"),
        ("ctxscope cat --f", "--format"),
    ],
)
def test_shell_completion_offers_commands_sessions_and_flags(home, repo, words, offered):
    install(home, repo, "abc-1")
    env = {"_CTXSCOPE_COMPLETE": "bash_complete", "COMP_WORDS": words}
    env["COMP_CWORD"] = str(words.count(" "))
    assert f"plain,{offered}" in run(cwd=repo, env=env).out.splitlines()


def test_misspelt_command_gets_the_nearest():
    assert "ctxscope compaction" in run("compation", "demo").err


def test_a_hint_names_the_session_as_the_user_did(home, repo):
    log = busy_log(cwd=repo, session_id="258c7000-aaaa")
    log.install(home)
    assert run("show", "258c7", cwd=repo).out.endswith("ctxscope compaction 258c7\n")
    assert run("show", "258c7@3", cwd=repo).out.endswith("ctxscope compaction 258c7@3\n")
    assert run("show", cwd=repo).out.endswith("ctxscope compaction\n")
