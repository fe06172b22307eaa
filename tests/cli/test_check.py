from importlib.util import find_spec

import pytest
from markdown_it import MarkdownIt

from tests.budgets.projects import budget, config, words
from tests.support.repositories import committed, git, write
from tests.support.running import run

FILES = {"CLAUDE.md": "# Project\n\nA secret sentence.\n" + words(100), "src/a.py": ""}
ROOMY = budget("startup", max="6k")
AWKWARD = "a,b:c%0A|`x` <b>[l](u) @team ##[error]\n::error::x.md"


def project(folder, *budgets):
    return committed(folder / "repo", {**FILES, **config(*budgets)})


def test_a_failure_names_the_excess_the_largest_file_and_the_limits_line(tmp_path):
    root = project(tmp_path, budget("startup", name="always", max=50), budget("peak", max=1))
    ran, result = run("check", cwd=root), run("check", "--json", cwd=root).json
    size = result["budgets"][0]["actual"]
    assert (ran.code, result["ok"], result["schema"]) == (1, False, 1)
    assert ran.prose.startswith("The context budgets fail: 1 failed, 1 skipped.")
    assert f"FAIL always {size} 50 skip peak applies to a session's log" in ran.prose
    assert f"It is over by {size - 50}: max is 50, set in ctxscope.toml:5." in ran.prose
    assert f"CLAUDE.md ({size})" in ran.prose
    assert run("check", "--format", "JSON", cwd=root).json == result


def test_warn_only_softens_a_failure_but_not_a_mistake(tmp_path):
    root = project(tmp_path, budget("startup", max=50))
    ran = run("check", "--warn-only", "--json", cwd=root)
    assert (ran.code, ran.json["ok"], ran.json["budgets"][0]["status"]) == (0, True, "warn")
    assert run("check", "--warn-only", "--base", "nowhere", cwd=root).code == 2


@pytest.mark.parametrize(
    ("budgets", "flags", "cause"),
    [
        ("", (), "no budgets"),
        (ROOMY + "maximum = 1\n", (), "unknown key"),
        (budget("file", max=1, paths=["CLAUDE.md", "*.mdc"]), (), "'*.mdc' matches no"),
        (budget("file", max=1, paths="src/*"), (), "ctxscope.toml:5: "),
        (budget("file", max=1, paths="{a,b}" * 30), (), "too many alternatives"),
        (budget("startup", max=1, from_=[".", "apps/*"]), (), "'apps/*' matches no"),
        (budget("startup", max=1, from_=".."), (), "'..' matches no"),
        (budget("cost", max=1), (), "every budget"),
        (budget("startup", max_growth=1), (), "needs --base"),
        (ROOMY, ("demo",), "every budget"),
        (ROOMY, ("demo", "--base", "main"), "not a directory"),
        (ROOMY, ("--base", "origin/main"), "fetch it first"),
        (ROOMY, ("--base", ""), "not in the repository"),
        (ROOMY, ("--config", "other.toml"), "not a file"),
        (ROOMY, ("--json", "--format", "github"), "different formats"),
        (ROOMY + 'tokenizer = "gone.json"\n', (), "gone.json"),
        (ROOMY + 'tokenizer = "o200"\n', (), "ctxscope.toml:5: "),
    ],
)
def test_a_gate_that_cannot_tell_exits_2(tmp_path, budgets, flags, cause):
    ran = run("check", *flags, cwd=project(tmp_path, budgets))
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err


def test_no_config_points_to_init(tmp_path):
    ran = run("check", cwd=committed(tmp_path, FILES))
    assert ran.code == 2
    assert "ctxscope init" in ran.err


def test_a_shallow_clone_is_explained(tmp_path):
    root = committed(project(tmp_path, ROOMY), {})
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "shallow")
    ran = run("check", "--base", "HEAD~1", cwd=tmp_path / "shallow")
    assert ran.code == 2
    assert "fetch-depth: 0" in ran.err


def test_a_named_claude_tokenizer_counts_exactly_or_stops_the_check(tmp_path):
    ran = run("check", cwd=project(tmp_path, ROOMY + 'tokenizer = "claude-4.8"\n'))
    code, said = (0, "with the tokenizer claude-4.8") if find_spec("ctok") else (2, "unavailable")
    assert ran.code == code
    assert said in ran.prose + ran.err


def test_a_config_cannot_start_a_download(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *given: asked.append(given))
    ran = run("check", cwd=project(tmp_path, ROOMY + 'tokenizer = "some-org/some-model"\n'))
    assert (ran.code, asked) == (2, [])
    assert "--tokenizer some-org/some-model" in ran.err


def test_the_annotation_is_on_the_heading_that_grew(tmp_path):
    root = project(tmp_path, budget("startup", max=150))
    write(root, {"CLAUDE.md": FILES["CLAUDE.md"] + "## Testing\n" + words(90)})
    first = run("check", "--base", "main", "--format", "github", cwd=root).out.splitlines()[0]
    assert first.startswith("::error file=CLAUDE.md,line=5,title=Budget%3A startup::")
    assert "most under the heading “Testing”" in first


@pytest.mark.parametrize("format_", ["text", "json", "github", "markdown"])
def test_no_format_carries_a_files_text(tmp_path, format_):
    root = project(tmp_path, budget("file", max=1), budget("present", text="A secret phrase"))
    ran = run("check", "--format", format_, cwd=root)
    assert ran.code == 1
    assert "secret" not in ran.out + ran.err


@pytest.fixture
def awkward(tmp_path):
    root = project(tmp_path, budget("file", max=150))
    return write(root, {f".claude/rules/{AWKWARD}": "# <i>\x1b[31m|\n" + words(200)})


def test_a_file_name_cannot_give_the_runner_a_command(awkward):
    ran = run("check", "--base", "main", "--format", "github", cwd=awkward)
    annotation, *others = (ran.out + ran.err).splitlines()
    name = "a%2Cb%3Ac%250A|`x` <b>[l](u) @team ##[error]%0A%3A%3Aerror%3A%3Ax.md"
    assert annotation.startswith(f"::error file=.claude/rules/{name},line=1,")
    assert not [line for line in others if line.lstrip().startswith("::") or "##[" in line]
    assert "\x1b" not in ran.out


def test_a_file_name_stays_text_in_markdown(awkward):
    out = run("check", "--base", "main", "--format", "markdown", cwd=awkward).out
    html = MarkdownIt("commonmark").enable("table").render(out)
    name = "a,b:c%0A|`x` &lt;b&gt;[l](u) @team ##[error] ::error::x.md"
    assert f"<td><code>.claude/rules/{name}</code></td>" in html
    assert not [tag for tag in ("<b>", "<i>", "<a ", "\x1b") if tag in html]
