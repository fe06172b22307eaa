"""A checkout that lacks files gives a full one's verdict, or says what to fetch."""

import pytest

from tests.budgets.projects import budget, config, verdicts, words
from tests.support.repositories import committed, git
from tests.support.running import run

LIMIT = config(budget("startup", max=1000))
LOCAL = ("-c", "protocol.file.allow=always")


def clone(origin, *flags):
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin.parent, *LOCAL, "clone", *flags, origin.as_uri(), "clone")
    return origin.parent / "clone"


@pytest.fixture
def importing(tmp_path):
    files = {"CLAUDE.md": "@docs/rules.md\n", "docs/rules.md": words(3000), **LIMIT}
    return committed(tmp_path / "origin", files)


@pytest.fixture(params=["docs", ".claude/rules/shared"])
def with_submodule(tmp_path, request):
    shared = committed(tmp_path / "shared", {"rules.md": words(3000)})
    text = "@docs/rules.md\n" if request.param == "docs" else "Hello.\n"
    origin = committed(tmp_path / "origin", {"CLAUDE.md": text, **LIMIT})
    git(origin, *LOCAL, "submodule", "add", shared.as_uri(), request.param)
    return committed(origin, {})


@pytest.mark.parametrize("flags", [(), ("--rev", "HEAD")])
def test_a_submodules_files_count(with_submodule, flags):
    (verdict,) = verdicts(clone(with_submodule, "--recurse-submodules"), *flags)
    assert (verdict["status"], verdict["actual"] > 3000) == ("fail", True)


def test_a_submodule_that_is_not_there_stops_the_check(with_submodule):
    ran = run("check", cwd=clone(with_submodule))
    assert (ran.code, "git submodule update" in ran.err) == (2, True)


def test_a_submodule_that_no_instruction_reaches_is_not_needed(tmp_path):
    library = committed(tmp_path / "library", {"lib.c": ""})
    origin = committed(tmp_path / "origin", {"CLAUDE.md": "Hello.\n", **LIMIT})
    git(origin, *LOCAL, "submodule", "add", library.as_uri(), "vendor/library")
    assert run("check", cwd=clone(committed(origin, {}))).code == 0


def test_a_sparse_checkout_gives_the_full_verdict(importing):
    sparse = clone(importing, "--sparse")
    assert not (sparse / "docs").exists()
    assert verdicts(sparse) == verdicts(importing)


def test_a_sparse_and_blobless_clone_says_what_to_fetch_and_that_mends_it(importing):
    partial = clone(importing, "--sparse", "--filter=blob:none")
    ran = run("check", cwd=partial)
    assert (ran.code, "fatal" in ran.err) == (2, False)
    git(partial, *ran.err.split("`")[1].split()[1:])
    assert verdicts(partial) == verdicts(importing)


def test_a_blobless_clone_needs_only_the_bases_files_that_changed(importing):
    partial = clone(committed(importing, {"app.py": "pass\n"}), "--filter=blob:none")
    assert verdicts(partial, "--base", "HEAD^") == verdicts(importing, "--base", "HEAD^")


def test_a_blobless_clone_without_the_bases_instructions_stops(importing):
    partial = clone(committed(importing, {"docs/rules.md": words(9)}), "--filter=blob:none")
    ran = run("check", "--base", "HEAD^", cwd=partial)
    assert (ran.code, "git fetch" in ran.err) == (2, True)


def test_a_link_that_is_checked_out_as_a_file_is_followed(tmp_path):
    origin = committed(tmp_path / "origin", {"AGENTS.md": words(3000), **LIMIT})
    (origin / "CLAUDE.md").symlink_to("AGENTS.md")
    plain = clone(committed(origin, {}), "--config", "core.symlinks=false")
    assert not (plain / "CLAUDE.md").is_symlink()
    assert verdicts(plain) == verdicts(origin)


def test_a_budget_that_measures_nothing_warns(tmp_path):
    (verdict,) = verdicts(committed(tmp_path, LIMIT))
    assert (verdict["status"], verdict["remark"]) == ("warn", "it measures nothing")
