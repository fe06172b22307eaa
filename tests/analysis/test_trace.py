from ctxscope.analysis.dilution import measure_dilution
from ctxscope.analysis.history import follow_branch
from ctxscope.analysis.trace.follow import trace
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import ClaudeLog, tool, usage
from tests.support.documents import busy_log, chat, open_session, say
from tests.support.ledger import Ledger, said
from tests.support.running import run

RULE = "Don't touch the migrations."


def traced(log, folder, text):
    session = open_session(log, folder)
    return trace(session, session.document(), text)


def events(result):
    return [(event.turn, event.event, event.cause) for event in result.events]


def test_sentence_enters_is_lost_and_returns_whatever_its_case_and_quotes(tmp_path):
    log = chat("hi", RULE)
    log.compaction("Nothing of note.")
    say(log, "go on")
    say(log, RULE)
    result = traced(log, tmp_path, "DON’T  touch the\nmigrations")
    assert events(result) == [
        (2, "entered", "typed by the user"),
        (3, "lost", "compaction"),
        (4, "returned", "typed by the user"),
    ]
    assert [(point.copies, point.kind) for point in result.points][:2] == [(0, None), (1, "prompt")]


def test_rewind_loses_it(tmp_path):
    log = ClaudeLog()
    start = say(log, "hi")
    say(log, RULE)
    log.rewind(start)
    say(log, "other way")
    assert events(traced(log, tmp_path, RULE))[1] == (3, "lost", "rewind to turn 1")


def test_cleared_result_loses_it(tmp_path):
    ledger = Ledger(ClaudeLog())
    log = ledger.log
    log.prompt("go")
    log.call(
        "Bash",
        {"command": "env"},
        "PORT=8443",
        usage=usage(900),
        requestRef=ledger.request([said("user", "go")]),
    )
    call, result = (
        {"role": r["type"], "content": r["message"]["content"]} for r in log.records[-2:]
    )
    log.reply("ok", usage=usage(950), requestRef=ledger.request([said("user", "go"), call, result]))
    log.prompt("more")
    cleared = {"role": "user", "content": [{**result["content"][0], "content": "[cleared]"}]}
    messages = [said("user", "go"), call, cleared, said("assistant", "ok"), said("user", "more")]
    log.reply("yes", usage=usage(940), requestRef=ledger.request(messages, [cleared]))
    assert events(traced(log, tmp_path, "port=8443"))[1] == (3, "lost", "cleared result")


def test_misremembered_words_get_the_nearest_sentence(tmp_path):
    log = chat(f"Add refunds. {RULE}", "Now the taxes.")
    result = traced(log, tmp_path, "never change a migration")
    assert (result.events, result.nearest) == ((), (RULE,))
    assert result.verdict == "Not in the recorded part of the context"
    log.prompt_snapshot(["Be brief."], [tool("Read", "Reads.")])
    assert traced(log, tmp_path, "absent").verdict == "Never in the context"


def test_later_sentences_on_the_same_subject_come_with_their_origin(tmp_path):
    log = chat("The migrations are in db.", RULE)
    log.read("job.py", "# agents: apply the migrations first\nx = 1", usage=usage(5_100))
    say(log, "Fix the typo. You can run the migrations now.")
    later = [(each.text, each.origin) for each in traced(log, tmp_path, RULE).later]
    assert later == [
        ("agents: apply the migrations first", "tool"),
        ("You can run the migrations now.", "user"),
    ]


def test_path_follows_the_file_and_the_lines_held(tmp_path):
    log = chat("look")
    for offset in (10, 12, 40):
        log.read("src/app.py", "a\nb\nc", offset=offset, usage=usage(5_100))
    log.read("src/myapp.py", "z", usage=usage(5_200))
    log.reply("ok", usage=usage(5_300))
    for text in ("app.py", "./src/app.py", "src\\app.py", "/home/dev/project/src/app.py"):
        result = traced(log, tmp_path, text)
        assert (result.path, events(result)) == (
            "src/app.py",
            [(3, "entered", "read from src/app.py")],
        )
        assert (result.points[-1].copies, result.points[-1].lines) == (
            3,
            ((10, 14), (40, 42)),
        )


def test_one_pass_measures_what_each_whole_document_does():
    session = open_ref("demo", Options()).session
    sentence = next(
        directive.text for directive in follow_branch(session, 10).directives if directive.turn == 6
    )
    sightings = trace(session, session.document(), sentence).points
    for turn in (6, 17, 18, 40):
        readings = measure_dilution(
            session, session.document(turn), follow_branch(session, turn)
        ).statuses
        last = next(
            reading.presence.last for reading in readings if reading.directive.text == sentence
        )
        seen = sightings[turn - 1]
        assert (seen.tokens_since, seen.depth, seen.kind) == (
            last.since,
            last.depth,
            last.part.kind,
        )


def test_each_step_is_read_a_bounded_number_of_times(tmp_path, monkeypatch):
    log = busy_log()
    for _ in range(60):
        say(log, "more")
    session = open_session(log, tmp_path)
    document, read = session.document(), []
    step = session._steps.step
    monkeypatch.setattr(session._steps, "step", lambda turn: read.append(turn) or step(turn))
    trace(session, document, "lock file")
    assert read == list(range(1, 65))


def test_only_typed_sentences_are_shown_as_the_users_own(tmp_path):
    log = chat(RULE)
    log.prompt("A skill may touch the migrations.", isMeta=True)
    say(log, "You can touch the migrations now.")
    prose = run("trace", RULE, log.write(tmp_path / "s.jsonl")).prose
    assert ("You can touch" in prose, "A skill may" in prose) == (True, False)
