import base64
import json

import pytest

from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from ctxscope.model.compaction import Fate
from ctxscope.model.enums import Action, Kind, Missing
from tests.agents.opencode import logs
from tests.agents.opencode.logs import START, First, Second
from tests.support.running import run

EITHER = pytest.mark.parametrize("make", [logs.busy_first, logs.busy_second])


@pytest.fixture
def opened(tmp_path):
    def open_(first, *others):
        path = logs.write(tmp_path, first, *others)
        return open_ref(f"{path}#{first.id}", Options(tokenizer="o200k_base")).session

    return open_


def texts(session, kind, turn=-1):
    return [(part.path, part.text) for part in session.document(turn).parts if part.kind is kind]


def configure(home, **settings):
    (home / ".config/opencode").mkdir(parents=True, exist_ok=True)
    (home / ".config/opencode/opencode.json").write_text(json.dumps(settings))


@EITHER
def test_a_read_and_the_file_that_it_brings_are_parts_of_their_own(opened, make):
    session = opened(make())
    ((path, text),) = texts(session, Kind.RULES, 2)
    assert (path, text.strip()) == ("src/AGENTS.md", "No floats.")
    (read,) = (part for part in session.document(2).parts if part.kind is Kind.FILES)
    assert (read.path, read.call.lines, "floats" in read.text) == ("src/a.py", (1, 1), False)


@EITHER
def test_a_compaction_keeps_its_tail_and_is_billed_with_the_next_turn(opened, make):
    session = opened(make())
    assert [turn.compacted for turn in session.turns] == [False, False, False, True]
    assert texts(session, Kind.SUMMARY) == [(None, "So far.")]
    (kept,) = (part for part in session.document().parts if part.typed)
    assert (kept.entered, kept.text.endswith("second")) == (3, True)
    assert [session.activity(turn).prompt for turn in (3, 4)] == ["second", None]
    assert next(usage.input for usage in session.log.usage(4)) == 900


@pytest.mark.parametrize("kind", [First, Second])
def test_a_compaction_that_no_request_has_followed_counts(opened, kind):
    built = kind()
    built.ask("first")
    built.reply(5_000, "Done.")
    built.ask("never sent")
    built.compact()
    session = opened(built)
    assert [usage.input for usage in session.log.usage(1)] == [900, 5_000]
    assert [m.segments[0].text for m in session.log.unsent_messages(1)] == ["never sent"]
    session.include_pending_turn()
    assert (session.document().is_pending, texts(session, Kind.PROMPT)) == (True, [])
    assert texts(session, Kind.SUMMARY) == [(None, "So far.")]


@pytest.mark.parametrize(
    ("kind", "failure"), [(First, {"error": {"name": "APIError"}}), (Second, {"status": "failed"})]
)
def test_a_failed_compaction_and_a_refused_request_change_nothing(opened, kind, failure):
    built = kind()
    built.ask("first")
    built.reply(5_000, "Done.")
    built.reply(0, error={"name": "APIError"})
    built.compact(**failure)
    built.reply(5_100, "Again.")
    session = opened(built)
    assert [turn.compacted for turn in session.turns] == [False, False]
    assert (texts(session, Kind.SUMMARY), len(texts(session, Kind.PROMPT))) == ([], 1)


@pytest.mark.parametrize(
    "model", ["claude-sonnet-4-5", "claude-sonnet-4.5", "anthropic/claude-sonnet-4.5"]
)
def test_usage_adds_the_cache_and_reasoning_and_is_priced(opened, model):
    built = Second()
    built.ask("first")
    built.reply(0, "Done.", model=model, tokens=logs.tokens(9_000, 6_000, 2_000, 10, 30))
    (turn,) = opened(built).turns
    assert (turn.reported, turn.cache_read, turn.cache_write, turn.output) == (9000, 6000, 2000, 40)
    assert turn.cost == pytest.approx((1_000 * 3 + 6_000 * 0.3 + 2_000 * 3.75 + 40 * 15) / 1e6)


def test_the_config_and_the_clients_catalog_give_limits_and_prices(opened, home):
    model = {"limit": {"context": 400_000, "input": 272_000}, "cost": {"input": 1, "output": 2}}
    (home / ".cache/opencode").mkdir(parents=True)
    (home / ".cache/opencode/models.json").write_text(json.dumps({"own": {"models": {"m": model}}}))
    built = Second()
    built.ask("first")
    built.reply(5_000, "Done.", model="m", provider="own")
    session = opened(built)
    assert (session.document().window, session.document().threshold) == (400_000, 231_200)
    assert session.turns[0].cost == pytest.approx(0.00502)
    configure(home, providers={"own": {"models": {"m": {"limit": {"input": 100_000}}}}})
    assert opened(built).document().threshold == 84_000


@pytest.mark.parametrize(
    ("make", "compaction", "size"),
    [
        (logs.busy_first, {}, 168_000),
        (logs.busy_first, {"auto": False}, None),
        (logs.busy_second, {}, 170_000),
        (logs.busy_second, {"buffer": 50_000}, 150_000),
        (logs.busy_second, {"buffer": "40%"}, 120_000),
        (logs.busy_second, {"reserved": 10_000}, 190_000),
    ],
)
def test_the_threshold_follows_the_generation_and_the_config(opened, home, make, compaction, size):
    configure(home, compaction=compaction)
    assert opened(make()).log.threshold(1, logs.MODEL, 200_000) == size


def test_the_forecast_cuts_a_long_result_in_the_tail(opened):
    session = opened(logs.busy_second())
    fates = session.compaction_plan(session.document(3)).part_fates
    by_label = {fate.part.label: fate.fate for fate in fates}
    labels = ("AGENTS.md", "You: first", "src/AGENTS.md", "You: second", "shell make")
    expected = [Fate.RELOADED, Fate.SUMMARISED, Fate.SUMMARISED, Fate.KEPT, Fate.CLEARED]
    assert [by_label[label] for label in labels] == expected
    assert texts(session, Kind.TOOL_OUTPUT)[0][1].endswith("\n[truncated]")


def test_a_pruned_result_is_whole_in_the_requests_before(opened):
    built = First()
    built.ask("first")
    built.reply(5_000, result := built.tool("bash", {"command": "make"}, "built"))
    built.reply(5_100, "Done.")
    result["state"]["time"] = {"compacted": built.head["time_updated"]}
    built.ask("second")
    built.reply(5_200, "Done.")
    session = opened(built)
    sent = [texts(session, Kind.TOOL_OUTPUT, turn)[0][1] for turn in (2, 3)]
    assert sent == ["built", "[Old tool result content cleared]"]


def test_instructions_are_known_before_a_compaction_only_if_they_never_changed(opened):
    built = logs.busy_second()
    assert texts(opened(built), Kind.INSTRUCTIONS, 1) == [("AGENTS.md", "Use cents.\n")]
    change = "The instructions changed:\nInstructions from: /work/shop/AGENTS.md\nUse <b>.\n"
    metadata = {"instructionSources": ["core/instructions", "core/date"]}
    built.add("system", text=f"{change}\n\nToday's date is now: Monday", metadata=metadata)
    built.reply(5_700, "Noted.")
    built.compact()
    built.instruct(AGENTS="Use <b>.\n")
    built.reply(5_000, "Done.")
    session = opened(built)
    assert Missing.INSTRUCTION_FILES in session.document(1).missing
    assert texts(session, Kind.INSTRUCTIONS, 5) == [("AGENTS.md", "Use &lt;b&gt;.\n")]
    assert texts(session, Kind.INSTRUCTIONS, 6) == [("AGENTS.md", "Use <b>.\n")]


@EITHER
def test_a_fork_and_a_subagent_are_billed_once(home, make):
    def bill(*sessions):
        logs.install(home, *sessions)
        return run("cost", "--all-projects", "--json").json["requests"]

    fork = make(id_="ses_fork")
    fork.head["time_created"] = fork.head["time_updated"] + 1
    fork.ask("third")
    fork.reply(5_800, "Forked.")
    child = make(id_="ses_child", parent_id="ses_main", agent="explore")
    assert [bill(make()), bill(make(), fork), bill(make(), child), bill(child)] == [4, 5, 8, 4]


def test_an_upgraded_session_has_each_request_once(opened):
    older, newer = First(), Second(start=START + 10**6, time_created=START, version="1.19.5")
    copied = older.ask("first"), older.reply(5_000, "Done.")
    newer.ask("first")
    newer.reply(5_000, "Done.")
    for row, id_ in zip(newer.rows[1:], copied, strict=True):
        row["id"] = id_
    newer.ask("second")
    newer.reply(5_100, "Again.")
    session = opened(older, newer)
    assert [(turn.parent, turn.reported) for turn in session.turns] == [(None, 5_000), (1, 5_100)]
    assert [part.entered for part in session.document().parts if part.typed] == [1, 2]


def test_an_early_message_of_several_steps_is_several_turns(opened):
    built = First()
    built.ask("first")
    ends = [{"type": "step-finish", "tokens": logs.tokens(size)} for size in (5_000, 5_100)]
    built.reply(5_100, "One.", ends[0], {"type": "step-start"}, "Two.", ends[1])
    assert [turn.reported for turn in opened(built).turns] == [5_000, 5_100]


def test_calls_say_what_they_do(opened, home):
    configure(home, mcp={"my_shop": {"type": "local", "command": ["shop"]}})
    built = Second()
    built.ask("first")
    made = {
        "execute": {"code": 'await tools.opencode.models({}); tools["git-hub"].search({})'},
        "my_shop_find": {},
        "patch": {"patchText": "*** Begin Patch\n*** Update File: src/a.py\n"},
        "skill": {"id": "deploy"},
        "todowrite": {"todos": [{"content": "Ship", "status": "pending"}]},
    }
    built.reply(5_000, *(built.tool(name, arguments, "") for name, arguments in made.items()))
    code, direct, patch, skill, plan = opened(built).activity(1).calls
    assert (code.server, direct.server, skill.skill) == ("git-hub", "my_shop", "deploy")
    assert (patch.action, patch.path, plan.todos[0].text) == (Action.EDIT, "src/a.py", "Ship")


def test_only_the_users_own_words_are_typed(opened):
    built = Second()
    source = {"type": "uri", "uri": "file:///work/shop/a%20b.py"}
    file = {"mime": "text/plain", "data": base64.b64encode(b"x = 1").decode(), "source": source}
    built.ask("look", files=[file], skills=[{"name": "deploy", "text": "Deploy so."}])
    built.add("shell", command="ls", output={"output": "a.py"})
    built.add("synthetic", text="Carry on.")
    built.reply(5_000, "Done.")
    session = opened(built)
    assert [part.text for part in session.document().parts if part.typed] == ["look"]
    assert [path for path, text in texts(session, Kind.FILES) if "x = 1" in text] == ["a b.py"]
    assert texts(session, Kind.SKILLS) == [(None, "Deploy so.")]


def test_a_reply_that_is_still_coming_is_read_from_its_parts(opened):
    built = Second()
    built.ask("first")
    reply = built.reply(0)
    built.row("session_part", {"type": "text", "text": "Half"}, message_id=reply, ordinal=0)
    session = opened(built)
    assert (session.turns[0].reported, session.activity(1).text) == (None, "Half")


def test_a_summary_that_the_provider_keeps_is_missing(opened):
    built = logs.busy_second()
    kept = [{"role": "user", "content": [{"type": "text", "text": "second"}]}]
    built.compact(summary="", native={"messages": kept})
    built.reply(5_000, "Done.")
    session = opened(built)
    assert Missing.PROVIDER_TEXT in session.document().missing
    assert texts(session, Kind.PROMPT) == [(None, "second")]


def test_unknown_and_damaged_rows_are_counted(opened):
    built = logs.busy_second()
    built.add("hologram")
    built.row("session_message", b'{"text": "cut', type="user", seq=len(built.rows))
    built.row(
        "session_message", '\ufeff{"text": "ok"}\r\n'.encode(), type="user", seq=len(built.rows)
    )
    built.reply(5_700, "Done.")
    session = opened(built)
    assert [warning.partition(": ")[2] for warning in session.warnings] == [
        "passed over records of an unknown type: hologram (1)",
        "passed over rows that cannot be read: 1",
    ]
    assert [Missing.RECORDS in session.document(turn).missing for turn in (4, 5)] == [False, True]
    assert session.activity(5).prompt == "ok"


@EITHER
def test_a_step_holds_only_what_its_turn_added(opened, make):
    log = opened(make()).log
    assert [log.step(turn).dropped for turn in (1, 2, 3, 4)] == [None, 0, 0, None]
    assert [message.role for message in log.step(3).messages] == ["assistant", "user"]


@pytest.mark.parametrize("kind", [First, Second])
@pytest.mark.parametrize("goes_on", [False, True])
def test_a_summary_is_billed_although_the_next_reply_was_cut_off(opened, kind, goes_on):
    built = kind()
    built.ask("first")
    built.reply(5_000, "Done.")
    built.compact()
    built.ask("second")
    built.reply(0, "Cut o")
    if goes_on:
        built.ask("third")
        built.reply(2_000, "Done.")
    session = opened(built)
    billed = [[usage.input for usage in session.log.usage(turn.turn)] for turn in session.turns]
    assert billed == ([[5_000], [], [900, 2_000]] if goes_on else [[900, 5_000], []])
