import subprocess

import pytest

from ctxscope.workspace.globs import Paths, can_match, is_too_complex
from tests.support.repositories import committed

FILES = ["a.ts", "b.py", "src/a.ts", "src/x/b.ts", "lib/src/a.ts", ".h/a b.ts", "api", "x/api/c"]


@pytest.mark.parametrize(
    "patterns",
    [
        ["*.ts"],
        ["src"],
        ["api/"],
        ["/a.ts", "src/*.ts"],
        ["**/x/**"],
        ["[ab].?s"],
        ["a\\ b.ts"],
        ["*.ts", "!a.ts"],
        ["src", "!src/a.ts"],
        ["*.ts", "!src"],
        ["!a.ts", "*.ts"],
        ["./src", "#a.ts", "[a"],
    ],
    ids=" ".join,
)
def test_patterns_match_what_git_ignores(tmp_path, patterns):
    committed(tmp_path, dict.fromkeys(FILES, ""))
    (tmp_path / ".gitignore").write_text("\n".join(patterns))
    command = ["git", "ls-files", "--cached", "--ignored", "--exclude-standard"]
    ignored = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    assert {FILES[at] for at in Paths(FILES).matching(patterns)} == set(ignored)


def test_only_a_pattern_that_could_backtrack_is_refused():
    assert can_match("**/*test*/**/*.*.ts")
    assert is_too_complex("*a" * 20)
    assert not Paths(["a" * 200]).matching(["*a" * 20])
