import pytest

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.tui.screens.file_picker import FileIndex
from fixtures.claude_log import ClaudeLog, usage
from tests.tui.driver import using
from tests.tui.story import PLAIN_COUNT, project

pytestmark = pytest.mark.anyio


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(project(tmp_path))
    return tmp_path.resolve() / "shop"


def viewing(root, options=PLAIN_COUNT, **settings):
    return using(open_ref(str(root), options).session, options=options, **settings)


def line_with(user, *words):
    return next((line for line in user.lines if all(word in line for word in words)), None)


async def touch(user, words):
    await user.press("r")
    await user.press(*words, "enter")


async def test_what_is_on_demand_broken_or_unmeasured_replaces_the_turns(root, size):
    async with viewing(root, size=size) as user:
        (rule,) = user.app.navigator.view.document.on_demand
        assert line_with(user, "on demand", "rules/api.md", "api/*.py", f" {rule.tokens} ")
        assert line_with(user, "broken import", "CLAUDE.md:3")
        assert line_with(user, "not measured", "ledger")
        assert "Turns" not in user.screen


async def test_touching_a_file_shows_its_rule_and_cost_until_cleared(root, size):
    before = open_ref(str(root), PLAIN_COUNT).session.document()
    read = Options(tokenizer=PLAIN_COUNT.tokenizer, reads=("api/cart.py",))
    added = open_ref(str(root), read).session.document().size - before.size
    async with viewing(root, size=size) as user:
        await touch(user, "CART")
        assert line_with(user, "Touching api/cart.py", f"{added:,} tokens")
        assert line_with(user, "injected", "rules/api.md")
        assert user.row.label == ".claude/rules/api.md"
        await touch(user, "readme")
        assert line_with(user, "on demand", "rules/api.md")
        await user.press("x")
        assert "Touching" not in user.screen
        assert user.app.navigator.view.document.size == before.size


async def test_a_saved_file_refreshes_the_view_without_making_it_live(root):
    async with viewing(root) as user:
        await touch(user, "cart")
        cost = user.app.navigator.view.cost.tokens
        (root / "CLAUDE.md").write_text("Always count the change twice.\n" * 20)
        await user.poll()
        assert "broken import" not in user.screen
        assert user.app.navigator.view.cost.tokens == cost
        assert not user.app.navigator.live


async def test_a_touched_file_that_is_deleted_is_reported_and_can_be_cleared(root):
    async with viewing(root) as user:
        await touch(user, "cart")
        (root / "api/cart.py").unlink()
        await user.poll()
        assert user.app.screen.query("Toast.-error")
        await user.press("x")
        assert "Touching" not in user.screen


async def test_the_diff_shows_a_touch_or_an_edit_since_the_mark(root):
    async with viewing(root) as user:
        await touch(user, "cart")
        await user.press("2")
        assert "without that read" in user.screen
        await user.press("x")
        await user.press("m")
        (root / "CLAUDE.md").write_text("Be brief.\n")
        await user.poll()
        assert "+Be brief." in user.screen


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini-cli", "cursor"])
async def test_each_agent_s_view_opens_from_the_picker_and_every_tab_answers(root, agent):
    async with viewing(root) as user:
        await user.press("o")
        await user.press(*f"repo {agent}", "enter")
        await touch(user, "cart")
        assert user.app.navigator.view.document.agent == agent
        assert "Touching api/cart.py" in user.screen
        for key in "23456":
            await user.press(key)
            tab = user.app.screen._tab
            has_no_policy = (agent, tab.NAME) == ("cursor", "Compaction")
            assert (tab.result is None) == ("does not document" in user.screen) == has_no_policy


async def test_a_log_opens_from_a_view_that_has_flags_and_the_view_keeps_them(root, home):
    log = ClaudeLog(cwd=root)
    log.prompt("Explain the cart")
    log.reply("It adds.", usage=usage(1_000))
    log.install(home)
    async with viewing(root, Options(reads=("README.md",))) as user:
        await user.press("o")
        assert line_with(user, "Explain the cart", "claude-code")
        await user.press(*"explain", "enter")
        assert "turn 1/1" in user.lines[0]
        assert "touch a file" not in user.screen
        await user.press("o")
        await user.press(*"repo claude-code", "enter")
        assert user.app.navigator.view.activity.action == "after reading README.md"


def test_the_file_index_narrows_widens_and_puts_names_before_folders():
    index = FileIndex(["cart/a.py", "docs/Cart.md", "x.py"])
    assert index.matching("cart") == ["docs/Cart.md", "cart/a.py"]
    assert index.matching("cart py") == ["cart/a.py"]
    assert index.matching("py") == ["cart/a.py", "x.py"]
    assert index.matching("docs\\c") == ["docs/Cart.md"]


async def test_the_trace_tab_says_why_a_rule_was_not_loaded(root):
    async with viewing(root) as user:
        (rule,) = user.app.navigator.view.document.on_demand
        await user.press("5", "/", *rule.text.strip().splitlines()[-1].strip("- ."), "enter")
        assert "its glob never matched" in " ".join(user.screen.replace("│", "").split())
