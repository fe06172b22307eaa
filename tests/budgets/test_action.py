"""The Action's steps, run as a runner would run them, against a mock of GitHub's API."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from action.cache_key import cache_key
from action.comment import PullRequest, update_comment
from action.fetch_base import fetch_base, fetch_files
from tests.budgets.projects import budget, config, words
from tests.support.repositories import committed, git, write

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = ACTION["runs"]["steps"]
FILES = {"CLAUDE.md": words(50), **config(budget("startup", max=70))}

pytestmark = pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")


class GitHub(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/user":
            return self.answer(403, {})
        query = {key: int(value) for key, (value,) in parse_qs(urlsplit(self.path).query).items()}
        first = (query["page"] - 1) * query["per_page"]
        return self.answer(200, self.server.comments[first : first + query["per_page"]])

    def do_POST(self):
        assert self.path == "/repos/o/r/issues/7/comments"
        self.save({"id": len(self.server.comments), "user": {"type": "Bot"}})

    def do_PATCH(self):
        self.save(self.server.comments[int(self.path.removeprefix("/repos/o/r/issues/comments/"))])

    def save(self, comment):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        if self.headers["Authorization"] != "Bearer writer" or len(body) > 65_536:
            return self.answer(403, {})
        self.server.comments[comment["id"] : comment["id"] + 1] = [{**comment, "body": body}]
        return self.answer(200, comment)

    def answer(self, status, value):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), GitHub) as server:
        server.comments, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def step(tmp_path):
    """Run the last step. Its result also holds the outputs and the summary."""
    (tmp_path / "ctxscope").symlink_to(sys.prefix)

    def run(checkout, **inputs):
        summary, outputs = tmp_path / "summary.md", tmp_path / "outputs"
        write(tmp_path, {summary.name: "", outputs.name: ""})
        runner = {
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_STEP_SUMMARY": str(summary),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_REPOSITORY": "o/r",
        }
        assert inputs.keys() - {"GITHUB_API_URL"} <= STEPS[-1]["env"].keys()
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", STEPS[-1]["run"]],
            cwd=checkout,
            env={**os.environ, **runner, **inputs},
            capture_output=True,
            text=True,
        )
        done.summary = summary.read_text("utf-8")
        done.outputs = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
        return done

    return run


def head(root):
    return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=root, text=True).strip()


def test_no_input_is_pasted_into_a_script():
    assert not [step for step in STEPS if "${{" in step.get("run", "")]


@pytest.mark.parametrize(
    ("inputs", "code", "said"),
    [
        ({}, 1, "1 failed"),
        ({"WARN_ONLY": "true"}, 0, "1 warned"),
        ({"BASE": "main"}, 0, "changes no agent's context"),
        ({"BASE": "main --warn-only"}, 2, "could not be checked"),
    ],
)
def test_the_step_writes_the_summary_and_gives_the_verdict(tmp_path, step, inputs, code, said):
    done = step(committed(tmp_path / "repo", {**FILES, "CLAUDE.md": words(99)}), **inputs)
    assert done.returncode == code, done.stderr
    assert said in done.summary
    assert done.outputs.keys() == ACTION["outputs"].keys()
    assert done.outputs["ok"] == json.dumps(code == 0)
    assert ("file=CLAUDE.md" in done.stdout) == ("BASE" not in inputs)


def test_the_checked_repositorys_python_files_are_never_imported(tmp_path, step):
    traps = dict.fromkeys(("json.py", "ctxscope.py", "action/run.py"), "raise SystemExit(9)\n")
    assert step(committed(tmp_path / "repo", {**FILES, **traps})).returncode == 0


@pytest.mark.parametrize(
    ("base", "is_merged", "flags"),
    [
        (None, True, ()),
        (None, False, ()),
        ("origin/main", False, ()),
        (None, True, ("--filter=blob:none",)),
    ],
)
def test_a_shallow_checkout_fetches_its_base(tmp_path, step, base, is_merged, flags):
    origin = committed(tmp_path / "origin", FILES)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(origin, "switch", "-c", "change")
    for size in (60, 65, 90):
        committed(origin, {"CLAUDE.md": words(size)})
    git(origin, "switch", "main")
    target = head(committed(origin, {"app.py": ""}))
    git(origin, "switch", "-c", "checked", "main" if is_merged else "change")
    if is_merged:
        git(origin, "merge", "--no-ff", "change", "-m", "Merge")
    git(tmp_path, "clone", "--depth=1", *flags, origin.as_uri(), "checkout")
    done = step(tmp_path / "checkout", BASE=base or target)
    assert (done.returncode, done.outputs["changes"]) == (1, "1"), done.stderr
    (change,) = json.loads(Path(done.outputs["json"]).read_text())["changes"]
    assert change["after"] - change["before"] == 40
    assert Path(done.outputs["report"]).read_text("utf-8") == done.summary


def test_one_comment_is_kept_up_to_date(tmp_path, step, github):
    root = committed(tmp_path / "repo", FILES)
    inputs = {"BASE": "main", "COMMENT": "true", "PULL_REQUEST": "7", "TOKEN": "writer"}
    bodies = []
    for size in (50, 90, 50):
        step(write(root, {"CLAUDE.md": words(size)}), **inputs, GITHUB_API_URL=github.url)
        bodies.append([comment["body"] for comment in github.comments])
    nothing, (failing,), (mended,) = bodies
    assert (nothing, "1 failed" in failing, "changes no agent" in mended) == ([], True, True)


def test_a_token_that_may_not_comment_only_warns(tmp_path, step, github):
    inputs = {"COMMENT": "true", "PULL_REQUEST": "7", "TOKEN": "reader"}
    done = step(committed(tmp_path / "repo", FILES), **inputs, GITHUB_API_URL=github.url)
    assert (done.returncode, github.comments) == (0, [])
    assert "pull-requests: write" in done.stdout and "reader" not in done.stdout + done.stderr


def test_an_answer_that_is_cut_short_only_warns(tmp_path, step, github, monkeypatch):
    def cut_short(handler):
        handler.send_response(200)
        handler.send_header("Content-Length", "99")
        handler.end_headers()

    monkeypatch.setattr(GitHub, "do_GET", cut_short)
    inputs = {"COMMENT": "true", "PULL_REQUEST": "7", "TOKEN": "writer"}
    done = step(committed(tmp_path / "repo", FILES), **inputs, GITHUB_API_URL=github.url)
    assert (done.returncode, "The comment was not written" in done.stdout) == (0, True)


def test_a_runner_without_git_leaves_the_base_to_the_check(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"PATH": str(tmp_path)})
    assert (fetch_base("main"), fetch_files("main")) == ("main", False)


def test_the_comment_is_found_on_a_later_page_and_never_mistaken_for_a_persons(github):
    person = {"body": "<!-- mark --> Hello.", "user": {"type": "User", "login": "x"}}
    github.comments += ({**person, "id": number} for number in range(120))
    pull = PullRequest(f"{github.url}/repos/o/r", 7, "writer")
    for report in ("First.\n", "A line of the report.\n" * 9000):
        update_comment(pull, "<!-- mark -->", report, may_add=True)
    *others, own = github.comments
    assert [comment["body"] for comment in others] == [person["body"]] * 120
    assert own["body"].endswith("report.\n\nThe job's summary has the rest.\n")


def test_the_cached_install_is_named_by_its_source(tmp_path):
    def key(**files):
        return cache_key(write(tmp_path, {f"ctxscope/a.{k}": text for k, text in files.items()}))

    assert key(py="1") == key(pyc="compiled") != key(py="2")
