import os
import shutil
import subprocess

import pytest

from ctxscope.model.errors import CtxscopeError
from ctxscope.workspace import git as questions
from ctxscope.workspace.git import run as run_git
from ctxscope.workspace.tree import Tree
from tests.support.repositories import committed, git, write


@pytest.fixture
def root(tmp_path):
    write(tmp_path, {"outside.md": "secret"})
    root = write(tmp_path / "repo", {"docs/a.md": "one\r\n", "local.md": "mine"})
    (root / "in.md").symlink_to("docs/a.md")
    (root / "out.md").symlink_to("../outside.md")
    (root / "loop").symlink_to("loop")
    (root / "docs" / "up").symlink_to(".")
    return committed(root, {".gitignore": "local.md\n"})


@pytest.mark.parametrize("revision", [None, "HEAD"])
def test_links_are_followed_but_loops_end(root, revision):
    tree = Tree(root, revision=revision)
    assert (tree.read(root / "in.md"), tree.read(root / "out.md")) == ("one\r\n", "secret")
    assert tree.resolve(root / "loop") is None
    assert list(tree.walk(root / "docs")) == [root / "docs" / "a.md"]


@pytest.mark.parametrize("revision", [None, "HEAD"])
def test_project_only_hides_what_differs_between_machines(root, revision):
    tree = Tree(root, revision=revision, project_only=True)
    assert tree.read(root / "in.md") == "one\n"
    for hidden in ("out.md", "../outside.md", "docs/../../outside.md", "local.md", ".git/HEAD"):
        assert tree.read(root / hidden) is None
    assert tree.children(root.parent) == [root]
    assert not tree.environment


def test_revision_ignores_the_work_tree_and_leaves_it_alone(root):
    write(root, {"docs/a.md": "two", "new.md": "x"})
    then, now = Tree(root, revision="HEAD"), Tree(root)
    assert (then.read(root / "docs/a.md"), now.read(root / "docs/a.md")) == ("one\r\n", "two")
    assert set(now.files) - set(then.files) == {"new.md"}


def test_pipe_is_never_opened(root):
    os.mkfifo(root / "pipe")
    assert Tree(root).read(root / "pipe") is None


def test_saved_and_new_files_are_noticed(root):
    for change in ({"docs/a.md": "longer text"}, {"wanted.md": "x"}, {"docs/b.md": "x"}):
        tree = Tree(root)
        list(tree.walk(root / "docs"))
        tree.read(root / "wanted.md")
        assert not tree.changed()
        write(root, change)
        assert tree.changed()


def test_monitor_that_the_repository_configures_is_not_run(root):
    git(root, "config", "core.fsmonitor", f"touch {root / 'ran'}; false")
    assert "docs/a.md" in Tree(root).files
    assert not (root / "ran").exists()


def test_missing_revision_explains_a_shallow_clone(root, tmp_path):
    committed(root, {"b.md": "b"})
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "shallow")
    with pytest.raises(CtxscopeError, match="fetch-depth: 0"):
        questions.merge_base(tmp_path / "shallow", "HEAD~1")
    with pytest.raises(CtxscopeError, match="is not in the repository"):
        Tree(root, revision="--output=x")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_is_never_looked_for_in_the_current_folder_on_windows(tmp_path, monkeypatch):
    variable = "NoDefaultCurrentDirectoryInExePath"
    monkeypatch.delenv(variable, raising=False)
    seen = []

    def start(*command, real=subprocess.Popen, **options):
        seen.append(os.environ.get(variable))
        return real(*command, **options)

    monkeypatch.setattr(subprocess, "Popen", start)
    run_git(tmp_path, "version")
    assert seen == ["1"]
