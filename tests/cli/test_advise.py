import json
import subprocess
import sys

import pytest

from tests.support.repositories import committed, write
from tests.support.running import run

FILES = {"CLAUDE.md": "@docs/gone.md\n\nWrite clean code.\n", "web/CLAUDE.md": "@docs/lost.md\n"}


def left(root):
    findings = run("advise", ".", "--json", cwd=root).json["findings"]
    return [(finding["rule"], finding["path"]) for finding in findings]


def test_findings_are_ranked_by_cost():
    findings = run("advise", "demo", "--json").json["findings"]
    costs = [f["cost"] or 0 for f in findings if f["severity"] == "warning"]
    assert len(set(costs)) > 1
    assert costs == sorted(costs, reverse=True)
    keys = "rule severity message path line source turn tokens fix turns cost basis cut_rules"
    assert list(findings[0]) == keys.split()


def test_notes_are_folded_and_a_finding_is_not_also_a_warning(tmp_path):
    root = committed(tmp_path / "repo", FILES)
    ran = run("advise", ".", cwd=root)
    assert "Add --all to see 1 vague-line" in ran.out
    assert ("gone.md" in ran.out, "gone.md" in ran.err) == (True, False)
    assert "Write clean code." in run("advise", ".", "--all", cwd=root).out


def test_markdown_quotes_nothing():
    assert "VERIFY_SIGNATURES" in run("advise", "demo", "--all").out
    shared = run("advise", "demo", "--all", "--markdown").out
    assert ("foreign-instruction" in shared, "VERIFY" in shared) == (True, False)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('"Broken-Import"', [("vague-line", "CLAUDE.md")]),
        ('{path = "./CLAUDE.md"}', [("broken-import", "web/CLAUDE.md")]),
        (
            '{rule = "broken-import", path = "web/**"}',
            [("broken-import", "CLAUDE.md"), ("vague-line", "CLAUDE.md")],
        ),
    ],
)
def test_the_config_ignores_by_rule_and_path(tmp_path, entry, expected):
    root = committed(tmp_path / "repo", {**FILES, "ctxscope.toml": f"ignore = [{entry}]\n"})
    assert left(root) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('ignore = ["vague-lines"]', "did you mean `vague-line`?"),
        ('fail_on = ["broken_import"]', "did you mean `broken-import`?"),
        ('ignore = [{paths = "a"}]', "did you mean `path`?"),
        ("ignore = [{}]", "needs a `rule`, a `path` or both"),
        ('ignore = [{path = "../a"}]', "no path can match"),
        ('fail_on = ["truncated"]\nignore = ["truncated"]', "could never fail"),
    ],
)
def test_a_mistake_in_the_config_exits_2_with_its_line(tmp_path, text, said):
    ran = run("advise", ".", cwd=committed(tmp_path / "repo", {"ctxscope.toml": f"\n{text}\n"}))
    assert (ran.code, "ctxscope.toml:2" in ran.err, said in ran.err) == (2, True, True)


def test_a_long_file_in_a_log_is_priced_over_the_turns_that_carried_it(tmp_path):
    text = "".join(f"Step {number}.\n" for number in range(2000))
    root = committed(tmp_path / "repo", {"CLAUDE.md": text})
    file = {"path": str(root / "CLAUDE.md"), "type": "Project", "content": text.strip()}
    reply = {
        "role": "assistant",
        "model": "claude-sonnet-4-6",
        "content": [{"type": "text", "text": "Yes."}],
        "usage": {"input_tokens": 50_000, "output_tokens": 2},
    }
    records = [{"type": "attachment", "attachment": {"type": "instructions", "files": [file]}}]
    for turn in range(3):
        records.append({"type": "user", "message": {"role": "user", "content": "Go on."}})
        records.append({"type": "assistant", "message": {**reply, "id": f"m{turn}"}})
    for at, record in enumerate(records):
        parent = f"u{at - 1}" if at else None
        record.update(uuid=f"u{at}", parentUuid=parent, cwd=str(root), sessionId="s")
    write(tmp_path, {"s.jsonl": "".join(json.dumps(record) + "\n" for record in records)})
    findings = run("advise", tmp_path / "s.jsonl", "--json").json["findings"]
    (finding,) = (finding for finding in findings if finding["path"])
    assert (finding["rule"], finding["turns"]) == ("long-instructions", 3)
    assert finding["cost"] == pytest.approx(finding["tokens"] * 3 * 3 / 1e6)


def test_pydantic_is_not_imported_without_a_config(tmp_path):
    root = committed(tmp_path / "repo", {**FILES, "pyproject.toml": "[tool.other]\n"})
    command = [sys.executable, "-X", "importtime", "-m", "ctxscope", "advise", "."]
    ran = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True)
    assert ("broken-import" in ran.stdout, "pydantic" in ran.stderr) == (True, False)
