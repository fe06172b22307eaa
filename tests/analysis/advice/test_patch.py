import pytest

from tests.support.repositories import committed, git
from tests.support.running import run

BEFORE = {
    "CLAUDE.md": "# Notes\n\nRead @docs/style.md first.\nRoutes are in `src/routes.py`.",
    ".claude/rules/a b.md": "---\nglobs: src/**\n---\nThe word globs: stays here.\n",
}
AFTER = {
    "CLAUDE.md": "# Notes\n\nRead @guide/style.md first.\nRoutes are in `src/web/routes.py`.",
    ".claude/rules/a b.md": "---\npaths: src/**\n---\nThe word globs: stays here.\n",
}
MOVED = {"guide/style.md": "Use tabs.\n", "src/web/routes.py": ""}


@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\r\n")])
def test_the_patch_applies_and_changes_no_other_byte(tmp_path, mark, ending):
    def saved(files):
        return {name: mark + text.replace("\n", ending) for name, text in files.items()}

    def on_disk():
        return {name: (root / name).read_bytes().decode() for name in BEFORE}

    root = committed(tmp_path / "repo", {**saved(BEFORE), **MOVED})
    (tmp_path / "fix.patch").write_bytes(run("advise", "--patch", cwd=root).raw)
    assert on_disk() == saved(BEFORE)
    git(root, "apply", "../fix.patch")
    assert on_disk() == saved(AFTER)
    assert run("advise", "--patch", cwd=root).out == ""


def test_a_name_that_two_files_have_is_not_guessed(tmp_path):
    files = {"CLAUDE.md": "@docs/style.md\n", "a/style.md": "A.\n", "b/style.md": "B.\n"}
    assert run("advise", "--patch", cwd=committed(tmp_path, files)).out == ""
