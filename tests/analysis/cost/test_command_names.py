import pytest

from ctxscope.analysis.cost.command_names import command_name


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("cd web && npm test | tail", "npm test"),
        ("CI=1 timeout 60 npx vitest run src/a.test.ts 2>&1 | head -5", "vitest"),
        ("pnpm --filter api run build:prod", "pnpm run build:prod"),
        ("git -C ../other log --oneline", "git log"),
        ("gh pr view 12 --json body", "gh pr view"),
        ("gh api repos/acme/shop/pulls", "gh api"),
        ("git commit -m \"$(cat <<'EOF'\nrm the thing; make it so\nEOF\n)\"", "git commit"),
        ("# list them\nls -la", "ls"),
        ("/bin/bash -lc 'rg -n total src'", "rg"),
        ("python3 -m pytest -q", "python3 -m pytest"),
        ("echo checking; ./scripts/lint.sh --fix", "lint.sh"),
        ("sleep 30", "sleep"),
        ("cd /tmp", ""),
    ],
)
def test_a_line_is_named_by_what_it_runs(line, name):
    assert command_name(line) == (name, False)


def test_several_commands_go_by_the_first_and_are_marked():
    assert command_name("go build ./... && go test ./...") == ("go build", True)


@pytest.mark.parametrize(
    "line", ["curl -u me:hunter2 example.com", "TOKEN=hunter2 make", "echo hunter2 | sudo -S id"]
)
def test_a_name_holds_no_argument(line):
    assert "hunter2" not in command_name(line).name
