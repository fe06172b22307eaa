"""The manual's commands run, print what it shows, and its links lead somewhere."""

import dataclasses
import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

import ctxscope
from ctxscope.agents.registry import AGENTS
from ctxscope.cli.main import COMMANDS
from tests.support import bodies
from tests.support.command_lines import parse, words_of
from tests.support.repositories import committed, git, write
from tests.support.running import run

ROOT = Path(__file__).parent.parent
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.rglob("*.md"))]
PYTHON_PAGE = DOCS / "reference/json-and-python.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

PLACEHOLDER = re.compile(r"[A-Z_]{3,}(@\w+)?")
HUB_NAME = re.compile(r"--tokenizer \S+/\S+")
COMMIT = re.compile(r"(?<=merge base )[0-9a-f]{8}")
RULE = "Never edit a released migration; add a new one, with its rollback.\n"
NOTES = (
    "# Billing\n\n" + "Use `Decimal` for money, and round only when an invoice is issued.\n" * 15
)
PROJECT = {
    "CLAUDE.md": NOTES,
    "AGENTS.md": NOTES,
    "GEMINI.md": "Run `make check` before each commit.\n",
    ".claude/rules/sql.md": "---\npaths: db/**\n---\n" + "Name each column in a query.\n" * 50,
    "db/schema.sql": "CREATE TABLE invoices (id serial PRIMARY KEY);\n",
    "README.md": "# Billing\n",
    "src/app.py": "print('billing')\n",
    "src/app.ts": "console.log('billing');\n",
    "body.json": json.dumps(bodies.anthropic()),
    "requests.jsonl": "".join(
        json.dumps(bodies.plain(*map(str, range(2 * turn + 1)))) + "\n" for turn in range(7)
    ),
}


class Example(NamedTuple):
    words: list[str]
    shown: list[str]

    @property
    def can_run(self):
        needs_network = HUB_NAME.search(" ".join(self.words))
        return not needs_network and not any(map(PLACEHOLDER.fullmatch, self.words))

    @property
    def fails(self):
        return any(line.lstrip().startswith("FAIL") for line in self.shown)


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page, *languages):
    return [each for each in tokens_of(page) if each.type == "fence" and each.info in languages]


def examples(page):
    for block in blocks(page, "sh", "console"):
        text = block.content.replace("\\\n", "")
        entries = text.splitlines() if block.info == "sh" else re.split(r"(?m)^\$ ", text)[1:]
        for line, *shown in (entry.splitlines() for entry in entries if entry):
            if (words := words_of(line)) is not None:
                yield Example(words, shown)


def links(page):
    for inline in tokens_of(page):
        for token in inline.children or ():
            if target := token.attrs.get("href") or token.attrs.get("src"):
                yield urlsplit(target)


def anchors(page):
    tokens = tokens_of(page)
    titles = [tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def table_rows(text):
    return re.findall(r"(?m)^\| (.+?) \| (.+) \|$", text)


def is_excerpt(shown, printed):
    """Whether the lines shown are all those printed, where `...` stands for any number."""
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(f"{line}\n") for line in shown)
    return bool(re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in printed)))


def open_pull_request(project, too_long):
    """The story of docs/guide/budgets.md: a section on migrations, long or cut to one line."""
    git(project, "add", "ctxscope.toml")
    git(project, "commit", "--allow-empty", "-m", "Add budgets")
    section = "\n## Migrations\n\n" + RULE * (12 if too_long else 1)
    write(project, {"CLAUDE.md": PROJECT["CLAUDE.md"] + section})


@pytest.fixture
def project(tmp_path, tmp_path_factory, monkeypatch):
    # The pages share a cache, so that the demo is counted once.
    monkeypatch.setenv("CTXSCOPE_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "docs-cache"))
    monkeypatch.setenv("COLUMNS", "80")
    return committed(tmp_path / "billing", PROJECT)


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_commands_run_in_order_and_print_what_is_shown(page, project):
    for example in examples(page):
        command = parse(example.words)
        if not example.can_run:
            continue
        if command == "check" and example.shown:
            open_pull_request(project, too_long=example.fails)
        ran = run(*example.words, cwd=project)
        assert ran.code == int(example.fails), (example.words, ran.err)
        if example.shown and find_spec("ctok"):
            shown = [COMMIT.sub("", line) for line in example.shown]
            printed = COMMIT.sub("", ran.out).splitlines()
            assert is_excerpt(shown, printed), f"{example.words} prints:\n{ran.out}"


@pytest.mark.parametrize(
    ("shown", "holds"),
    [("a b c", True), ("a ...", True), ("... b ...", True), ("a c", False), ("... b", False)],
)
def test_excerpt_leaves_out_only_what_it_marks(shown, holds):
    assert is_excerpt(shown.split(), ["a", "b", "c"]) is holds


def test_python_examples_run(capsys):
    exec("".join(block.content for block in blocks(PYTHON_PAGE, "python")), {})
    assert len(capsys.readouterr().out.splitlines()) == 3


@each_page
def test_links_and_pictures_resolve(page):
    broken = []
    for link in (link for link in links(page) if not link.scheme):
        target = page.parent / link.path if link.path else page
        if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
            broken.append(link.geturl())
    assert broken == []


def test_readme_lists_every_page():
    linked = {ROOT / link.path for link in links(README)}
    assert [page for page in PAGES[1:] if page not in linked] == []


@pytest.mark.parametrize(
    "page", [README, DOCS / "reference/commands.md"], ids=lambda page: page.name
)
def test_table_of_commands_has_every_command(page):
    table = re.search(r"\| Command \|.*?\n\n", page.read_text("utf-8"), re.DOTALL)[0]
    assert set(COMMANDS) <= set(re.findall(r"`(?:ctxscope )?(\w+)", table))


def test_table_of_agents_has_every_agent():
    named = re.findall(r"\[`([\w-]+)`\]\(", (DOCS / "agents/index.md").read_text("utf-8"))
    assert named == [agent.name for agent in AGENTS]


def test_python_page_lists_the_public_names_and_only_attributes_that_exist():
    rows = table_rows(PYTHON_PAGE.read_text("utf-8").partition("\n## Python\n")[2])
    listed = {found[1]: said for first, said in rows if (found := re.match(r"`(\w+)", first))}
    assert set(listed) == set(ctxscope.__all__)
    for name, said in listed.items():
        if dataclasses.is_dataclass(result := getattr(ctxscope, name)):
            attributes = {*dir(result), *(field.name for field in dataclasses.fields(result))}
            assert set(re.findall(r"`(\w+)`", said)) <= attributes
