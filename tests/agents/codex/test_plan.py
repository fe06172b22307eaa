import ctxscope
from tests.support.documents import only
from tests.support.repositories import committed
from tests.support.running import run


def test_cap_says_which_rules_fall_off_the_end(tmp_path):
    files = {
        "AGENTS.md": "# Root\n" + "x" * 32_740 + "\n",
        "api/AGENTS.md": "# Style\nUse tabs.\n# Safety\nNever drop tables.\n",
        "api/v2/AGENTS.md": "# Deep\nAlways version routes.\n",
    }
    folder = committed(tmp_path / "shop", files) / "api" / "v2"
    document = ctxscope.assemble(folder, agent="codex")
    assert only(document, path="api/AGENTS.md").text == "# Style\nUse tabs.\n#"
    cut, gone = document.warnings
    assert cut.startswith("api/AGENTS.md:3: loses its last 26 bytes")
    assert cut.endswith("that cuts Safety")
    assert gone.startswith("api/v2/AGENTS.md:1: is left out whole")
    assert (
        "cut"
        in run("trace", "never drop tables", folder, "--agent", "codex", "--json").json["absence"]
    )


def test_override_shadows_its_neighbour_and_chooses_the_agent(tmp_path):
    root = committed(tmp_path / "shop", {"AGENTS.md": "Use tabs.", "AGENTS.override.md": ""})
    document = ctxscope.assemble(root)
    assert (document.agent, document.model) == ("codex", "gpt-6.3-astra")
    assert "instructions" not in document.kinds
    assert "AGENTS.override.md is beside it" in document.warnings[0]


def test_skill_is_listed_and_its_body_waits(tmp_path):
    skill = ".agents/skills/ship/SKILL.md"
    root = committed(
        tmp_path / "shop",
        {skill: "---\nname: ship\ndescription: Ships.\n---\nGo.", "a.py": "x = 1"},
    )
    document = ctxscope.assemble(root, agent="codex", read="a.py", prompt="<b>hi</b>")
    assert only(document, path=skill, origin="repo").text == "- ship: (file: r1/ship/SKILL.md)\n"
    assert [each.path for each in document.on_demand] == [skill]
    assert (only(document, kind="files").text, only(document, kind="prompt").text) == (
        "x = 1",
        "<b>hi</b>",
    )
