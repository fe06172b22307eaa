import tomllib
from importlib.util import find_spec

import pytest

from tests.budgets.projects import budget, config, rule, verdicts, words
from tests.support.repositories import committed, write
from tests.support.running import run

FILES = {"CLAUDE.md": words(1000), ".claude/rules/py.md": rule("**/*.py", 300), "a.py": ""}


def saved(root, name="ctxscope.toml"):
    return tomllib.loads((root / name).read_text("utf-8-sig"))


def test_the_budgets_pass_today_with_little_room(tmp_path):
    root = committed(tmp_path, {**FILES, "src/b.py": ""})
    assert run("init", cwd=root / "src").code == 0
    found = verdicts(root)
    assert {each["status"] for each in found} == {"pass"}
    assert all(1.05 < each["limit"] / each["actual"] < 1.25 for each in found[:3])
    write(root, {"CLAUDE.md": words(1300)})
    assert run("check", cwd=root).code == 1


def test_it_names_how_it_counted_and_admits_an_estimate(tmp_path):
    root = committed(tmp_path, FILES)
    ran, is_exact = run("init", cwd=root), find_spec("ctok") is not None
    assert {"agent", "model"} <= saved(root).keys()
    assert saved(root)["tokenizer"] == ("claude-4.8" if is_exact else "claude-4.8-estimate")
    assert ("These are estimates" in (root / "ctxscope.toml").read_text()) is not is_exact
    assert ("estimated" in ran.out) is not is_exact


def test_an_empty_folder_gets_budgets_that_check(tmp_path):
    assert run("init", cwd=tmp_path).code == 0
    ran = run("check", cwd=tmp_path)
    assert ran.code == 0
    assert "no instruction file" in ran.err


def test_a_monorepos_packages_are_checked_from_where_they_are(tmp_path):
    packages = {
        "apps/web/package.json": "{}",
        "apps/api/CLAUDE.md": words(500),
        "[cli]/go.mod": "",
        "tests/data/sample/package.json": "{}",
    }
    root = committed(tmp_path, {**FILES, **packages})
    run("init", cwd=root)
    found = verdicts(root)
    assert {each["from"] for each in found} == {".", "[cli]", "apps/api", "apps/web", None}
    assert {each["status"] for each in found} == {"pass"}
    assert "apps/*" in saved(root)["budget"][1]["from"]


@pytest.mark.parametrize(
    "files",
    [
        config(budget("startup", max=1)),
        {"pyproject.toml": '[[tool.ctxscope.budget]]\nmeasure = "startup"\nmax = 1\n'},
        {"ctxscope.toml": "[[budget]\n"},
    ],
)
def test_existing_budgets_are_never_overwritten(tmp_path, files):
    root = write(tmp_path, files)
    assert run("init", cwd=root).code == 2
    assert {each.name: each.read_text() for each in root.iterdir()} == files


def test_a_config_without_budgets_is_added_to(tmp_path):
    before = '[tool.ctxscope]\ntokenizer = "o200k_base"  # ours\n\n[tool.other]\nkey = 1'
    root = committed(tmp_path, {**FILES, "pyproject.toml": before})
    assert run("init", cwd=root).code == 0
    assert (root / "pyproject.toml").read_text().startswith(before)
    assert run("check", cwd=root).code == 0


def test_update_lowers_only_what_has_room_and_keeps_the_rest_as_saved(tmp_path):
    text = (
        '\ufeff# Ours\ntokenizer = "o200k_base"\n[[budget]]\nmeasure = "startup"\n'
        'warn = WARN\nmax = MAX  # agreed\n\n# Over already\n[[budget]]\nmeasure = "file"\n'
        'max = "0.5k"\n[[budget]]\nmeasure = "peak"\nmax = "60%"\n'
    ).replace("\n", "\r\n")
    loose = text.replace("WARN", '"9.5k"').replace("MAX", '"10k"')
    root = committed(tmp_path, {"CLAUDE.md": words(1050), "ctxscope.toml": loose})
    assert "Tightened" in run("init", "--update", cwd=root).out
    tight = text.replace("WARN", "1140").replace("MAX", "1200")
    assert (root / "ctxscope.toml").read_bytes() == tight.encode()
    assert "Nothing to tighten" in run("init", "--update", cwd=root).out


def test_update_needs_budgets(tmp_path):
    assert run("init", "--update", cwd=tmp_path).code == 2
    assert not list(tmp_path.iterdir())


CURSOR = {".cursor/rules/a.mdc": f"---\nalwaysApply: true\n---\n{words(100)}"}
DEAD = {".cursor/rules/[b].mdc": "---\nglobs: '*.go'\n---\nUse gofmt.\n"}


@pytest.mark.parametrize("flags", [(), ("--agent", "all")])
def test_every_agent_in_use_gets_budgets_and_a_fault_of_today_is_named(tmp_path, flags):
    root = committed(tmp_path, {**FILES, **CURSOR, **DEAD, "GEMINI.md": words(50)})
    assert "[b].mdc" in run("init", *flags, cwd=root).err
    result = run("check", "--json", cwd=root).json
    assert {m["agent"] for m in result["methods"]} == {"claude-code", "gemini-cli", "cursor"}
    assert {each["status"] for each in (*result["budgets"], *result["fail_on"])} == {"pass"}
    write(root, {".cursor/rules/b.mdc": DEAD[".cursor/rules/[b].mdc"]})
    assert run("check", cwd=root).code == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ctxscope.toml", 'fail_on = ["dead-glob"]  # ours\n[[budget]]\nmeasure = "startup"\n'),
        ("ctxscope.toml", 'fail_on = ["dead-glob"]  # ours\nignore = []\n[[budget]]\n'),
        ("pyproject.toml", '[tool.ctxscope]\nfail_on = ["dead-glob"]  # ours\n[tool.a]\n[[B]]\n'),
    ],
)
@pytest.mark.parametrize("agent", ["cursor", "all"])
def test_an_agent_is_added_to_a_config_that_keeps_its_own_budgets(tmp_path, name, text, agent):
    text = text.replace("[[B]]", "[[tool.ctxscope.budget]]").removesuffix('measure = "startup"\n')
    own = {name: text + 'measure = "startup"\nmax = 7000'}
    root = committed(tmp_path, {**FILES, **CURSOR, **DEAD, **own})
    before = verdicts(root)
    assert run("init", "--agent", agent, cwd=root).code == 0
    first, *added = verdicts(root)
    assert ([first], {each["name"].split()[0] for each in added}) == (before, {"cursor"})
    assert "# ours" in (root / name).read_text()
    assert run("check", cwd=root).code == 0
    assert run("init", "--agent", agent, cwd=root).code == 2
    write(root, {".cursor/rules/c.mdc": DEAD[".cursor/rules/[b].mdc"]})
    assert run("check", cwd=root).code == 1


def test_update_keeps_a_limit_whose_files_are_all_gone(tmp_path):
    root = committed(tmp_path, config(budget("startup", max=5000)))
    assert "nothing is left to measure" in run("init", "--update", cwd=root).err
