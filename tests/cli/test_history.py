import pytest

from tests.budgets.projects import budget, config, verdicts, words
from tests.support.repositories import committed, git
from tests.support.running import run

CHANGES = (
    {"CLAUDE.md": words(100), **config(budget("startup", max=9000))},
    {"app.py": "", "docs/style.md": words(500)},
    {"CLAUDE.md": words(100) + "@docs/style.md\n"},
    {"docs/style.md": words(200)},
    {"web/CLAUDE.md": words(900)},
    {".claude/rules/always.md": words(30)},
)


@pytest.fixture
def root(tmp_path, monkeypatch):
    for day, files in enumerate(CHANGES, 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2020-01-{day:02}T12:00:00")
        committed(tmp_path / "repo", files)
    return tmp_path / "repo"


def revisions(root, *flags):
    return run("history", "--json", *flags, cwd=root).json["revisions"]


def test_each_commit_that_changed_the_figure_has_checks_figure_and_its_files(root):
    found = revisions(root)
    assert [each["changed"][0] for each in found] == [
        "CLAUDE.md",
        "docs/style.md",
        "docs/style.md",
        ".claude/rules/always.md",
    ]
    checked = [verdicts(root, "--rev", each["commit"])[0]["actual"] for each in found]
    assert [each["startup"] for each in found] == checked


def test_since_starts_from_the_figure_of_that_day(root):
    assert revisions(root, "--since", "2020-01-04") == revisions(root)[2:]


@pytest.mark.parametrize("merge_diffs", ["separate", "combined", "off"])
def test_a_branch_counts_where_it_was_merged(root, merge_diffs):
    git(root, "config", "log.diffMerges", merge_diffs)
    git(root, "switch", "-c", "side")
    for size in (1000, 300):
        committed(root, {"docs/style.md": words(size)})
    git(root, "switch", "main")
    git(root, "merge", "--no-ff", "side", "-m", "Merge")
    assert [each["delta"] for each in revisions(root)[4:]] == [100]


def test_a_shallow_clone_says_that_it_is_one(root):
    git(root.parent, "clone", "--depth=2", root.as_uri(), "shallow")
    assert "shallow" in run("history", cwd=root.parent / "shallow").err


def test_a_folder_outside_git_is_refused(tmp_path):
    ran = run("history", cwd=tmp_path)
    assert (ran.code, "git" in ran.err) == (2, True)
