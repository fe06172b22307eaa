import json

import pytest

from ctxscope.agents.pi.agent import PI
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.model.compaction import Fate
from ctxscope.model.enums import Action, Kind, Missing
from ctxscope.model.session import no_progress
from tests.agents.pi import logs
from tests.agents.pi.logs import Log, call, text
from tests.support.repositories import write
from tests.support.running import run

STORE = ".pi/agent/sessions/--work-shop--"


@pytest.fixture
def opened(tmp_path):
    return lambda log: open_ref(str(log.write(tmp_path)), Options(tokenizer="o200k_base")).session


def texts(session, turn=-1):
    return [
        part.text for part in session.document(turn).parts if part.role in ("user", "assistant")
    ]


@pytest.mark.parametrize("version", [1, 2])
def test_older_formats_keep_their_tail_and_say_what_they_lack(opened, version):
    session = opened(logs.busy(version))
    summary, *tail = texts(session)
    cut_short = ["Half"] if version == 1 else []
    assert "So far." in summary
    assert tail == ["second", *cut_short, "third", "Done.", "A note.", "fourth"]
    assert {Missing.SYSTEM_PROMPT, Missing.TOOLS} <= set(session.document().missing)
    assert [turn.compacted for turn in session.turns] == [False] * 4 + [True]


@pytest.mark.parametrize("model", logs.MODELS)
@pytest.mark.parametrize("version", [1, 3])
def test_steps_add_up_to_what_a_whole_rebuild_gives(tmp_path, monkeypatch, version, model):
    log = logs.busy(version, **model)
    for number in range(3):
        log.user(f"ask {number}")
        thinking = {"type": "thinking", "thinking": "Hm.", "thinkingSignature": "{}"}
        log.reply(thinking, call(f"n{number}", "bash"), **model)
        result = log.result(f"n{number}", "output")
        log.reply(stopReason=["stop", "aborted", "error"][number], **model)
        log.add("context_edit", targetId=result, replacement=None)
    path = str(log.exchange("last", **model).write(tmp_path))

    def documents():
        session = open_ref(path, Options(tokenizer="o200k_base")).session
        return [[(p.id, p.text) for p in session.document(t.turn).parts] for t in session.turns]

    stepped = documents()
    monkeypatch.setattr("ctxscope.agents.pi.log.reader.first_changed", lambda *_: None)
    assert stepped == documents()


def test_steps_stay_small_through_edits_and_failures(tmp_path):
    log = Log().start()
    for number in range(60):
        log.user("go")
        log.reply(call(f"c{number}", "bash"))
        result = log.result(f"c{number}", "output")
        log.reply(stopReason="aborted")
        log.add("context_edit", targetId=result, replacement={"content": "Cleared."})
    read = PI.logs.open(log.write(tmp_path), no_progress)
    assert max(len(read.step(turn.turn).messages) for turn in read.turns) <= 3


def test_an_edited_file_replaces_its_text_or_follows_it_as_the_model_allows(opened):
    def files(**model):
        parts = opened(logs.busy(**model)).document(4).parts
        return [(part.path, part.text) for part in parts if part.kind is Kind.INSTRUCTIONS]

    old, new = ("AGENTS.md", logs.RULE), ("AGENTS.md", "Use cents.\n")
    assert (files(), files(model="claude-opus-5-5")) == ([new], [old, new])


def test_a_file_that_quotes_the_wrapper_stays_one_file(opened):
    quoting = 'Say:\n<project_instructions path="/x">\nno\n</project_instructions>\nMore.'
    log = Log()
    log.message(
        "system", sections={"project_context": logs.files_section({"/work/shop/A.md": quoting})}
    )
    parts = opened(log.exchange("hi")).document().parts
    assert [(part.path, part.text) for part in parts if part.path] == [("A.md", quoting)]


def test_an_appended_prompt_gets_its_path_only_if_the_disk_agrees(opened, tmp_path):
    write(tmp_path, {".pi/APPEND_SYSTEM.md": "Be brief."})
    for sent, path in (("Be brief.", ".pi/APPEND_SYSTEM.md"), ("Be long.", None)):
        log = Log(cwd=str(tmp_path))
        log.message("system", sections={"addendum": f"<addendum>\n{sent}\n</addendum>"})
        parts = opened(log.exchange("hi")).document().parts
        assert [(p.path, p.text) for p in parts if p.kind is Kind.INSTRUCTIONS] == [(path, sent)]


def test_calls_have_their_action_path_lines_and_server(opened):
    log = Log(cwd="/work/shop").start()
    log.user("go")
    script = "await tools.mcp__stock__count({})"
    log.reply(
        call("a", "read", path="src/../cart.py", offset=10),
        call("b", "write", path="/work/shop/new.py"),
        call("c", "bash", command="make test"),
        call("d", "mcp__db__query"),
        call("e", "codemode", code=script),
    )
    log.result("a", "x\ny\n\n[8 more lines in file. Use offset=12 to continue.]")
    log.result("c", "failed", isError=True)
    log.reply()
    session = opened(log)
    assert [(c.action, c.path, c.command_line, c.server) for c in session.activity(1).calls] == [
        (Action.READ, "cart.py", "", None),
        (Action.EDIT, "new.py", "", None),
        (Action.RUN, None, "make test", None),
        (Action.OTHER, None, "", "db"),
        (Action.OTHER, None, "", "stock"),
    ]
    parts = {part.id: part for part in session.document().parts}
    assert (parts["result:a"].call.lines, parts["result:c"].call.failed) == ((10, 11), True)
    assert parts["result:b"].text == "No result provided"


def test_a_skill_and_attached_files_are_not_typed(opened):
    skill = '<skill name="ship" location="/work/shop/s/SKILL.md">\nTag it.\n</skill>'
    log = Log().start().exchange(skill).exchange(f"{skill}\n\nnow")
    session = opened(log.exchange('<file name="/work/shop/a.py">\nx = 1\n</file>\nwhy?'))
    assert [session.activity(turn).prompt for turn in (1, 2, 3)] == ["/skill:ship", "now", "why?"]
    parts = session.document().parts
    assert [part.text for part in parts if part.typed] == ["now", "why?"]
    assert [p.path for p in parts if p.kind in (Kind.SKILLS, Kind.FILES)] == [
        *["s/SKILL.md"] * 2,
        "a.py",
    ]


def test_a_request_that_was_refused_is_no_turn_and_its_prompt_goes_with_the_next(opened):
    session = opened(Log().start().exchange("one", size=0, stopReason="error").exchange("two"))
    assert (len(session.turns), texts(session)) == (1, ["one", "two"])
    assert session.activity(1).prompt == "one\n\ntwo"


def test_passes_that_are_no_turns_are_billed_once(opened):
    log = Log().start().exchange("one", usage={"cacheRead": 300, "cacheWrite": 50})
    log.add("usage", kind="cache_warm", **logs.MODEL, usage={"cacheRead": 1_350})
    log.exchange("two").compact(log.leaf, usage={"input": 700, "output": 30})
    session = opened(log)
    assert [[usage.input for usage in session.log.usage(turn)] for turn in (1, 2)] == [
        [1_350],
        [1_350, 700, 1_000],
    ]


def test_an_unlisted_model_is_priced_as_the_client_priced_it(opened):
    def cost(**costs):
        return opened(Log().exchange("one", model="acme-7", usage={"cost": costs})).bill.total

    assert cost(input=0.002, output=0.0004) == pytest.approx(0.0024)
    assert cost(input=0, output=0) is None


@pytest.mark.parametrize("model", ["claude-haiku-4.5", "anthropic/claude-haiku-4.5"])
def test_another_providers_name_for_a_model_has_its_price(opened, model):
    named = opened(Log().exchange("one", model=model, provider="openrouter")).bill.total
    assert named == opened(Log().exchange("one")).bill.total > 0


def test_a_fork_bills_its_copied_history_only_if_the_original_is_gone(home):
    log = Log().start().exchange("one")
    original = log.write(home / STORE)
    copied = len(log.records)
    log.exchange("two")
    log.id = "0199bbbb-fork"
    forked = log.records[copied]["timestamp"]
    log.records[0] |= {
        "id": log.id,
        "parentSession": f"/moved/{original.name}",
        "timestamp": forked,
    }
    fork = log.write(home / STORE)
    session = open_ref(str(fork), Options()).session
    assert (len(session.turns), texts(session)) == (1, ["one", "Done.", "two"])
    original.unlink()
    assert len(open_ref(str(fork), Options()).session.turns) == 2


def test_a_compaction_counts_before_the_next_request(opened):
    log = Log().start().exchange("one")
    kept = log.user("two")
    log.reply()
    log.compact(kept, systemMessage=log.setup())
    session = opened(log)
    session.include_pending_turn()
    assert session.document().is_pending
    assert texts(session)[1:] == ["two", "Done."]
    assert logs.RULE in [part.text for part in session.document().parts]


def test_the_cut_can_take_the_current_prompt(opened):
    log = Log().start()
    log.user("Keep the API stable.")
    for id_ in "abc":
        log.reply(call(id_, "bash"))
        log.result(id_, "word " * 7_000)
    log.reply(text("Done."), size=30_000)
    session = opened(log)
    fates = session.compaction_plan(session.document()).part_fates
    gone = [f.part.id for f in fates if f.fate is Fate.SUMMARISED and f.part.role]
    assert gone[1:] == ["call:a", "result:a"]
    assert [fate.fate for fate in fates if fate.part.typed] == [Fate.SUMMARISED]


def test_settings_move_the_window_and_the_threshold(opened, home):
    def limits():
        document = opened(Log().exchange("one")).document()
        return document.window, document.threshold

    assert limits() == (200_000, 183_616)
    model = {"modelOverrides": {"claude-haiku-4-5": {"contextWindow": 90_000}}}
    own = {"anthropic/claude-haiku-4-5": {"reserveTokens": 30_000}}
    files = {
        "models.json": "// Mine\n" + json.dumps({"providers": {"anthropic": model}}),
        "settings.json": json.dumps({"compaction": {"reserveTokens": 1, "modelOverrides": own}}),
    }
    write(home / ".pi/agent", files)
    assert limits() == (90_000, 60_000)
    write(home / ".pi/agent", {"settings.json": '{"compaction": {"enabled": false}}'})
    assert limits() == (90_000, None)


@pytest.mark.parametrize(
    ("variable", "folder"),
    [("PI_CODING_AGENT_DIR", "sessions/--work-shop--"), ("PI_CODING_AGENT_SESSION_DIR", ".")],
)
def test_the_clients_variables_move_its_logs(tmp_path, variable, folder):
    logs.sample(tmp_path / folder)
    listed = run("sessions", "--all", "--json", env={variable: str(tmp_path)}).json["sessions"]
    assert [(each["agent"], each["id"]) for each in listed] == [("pi", "0199aaaa-session")]


def test_a_log_that_the_client_rewrites_is_read_again(tmp_path):
    log = PI.logs.open(logs.busy(1).write(tmp_path), no_progress)
    again = PI.logs.open(logs.busy(2).write(tmp_path), no_progress)
    assert log.refresh()
    assert log.request(5) == again.request(5)


@pytest.mark.parametrize(
    "command",
    [
        "show",
        "turns",
        "diff",
        "cost",
        "prompts",
        "compaction",
        "dilution",
        "advise",
        "handoff",
        "cat",
    ],
)
@pytest.mark.parametrize("version", [1, 3])
def test_every_command_reads_it(tmp_path, command, version):
    ran = run(command, logs.busy(version).write(tmp_path))
    assert (ran.code, bool(ran.out)) == (0, True)
