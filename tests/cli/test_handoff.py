import pytest

import ctxscope
from fixtures.claude_log import Result, usage
from tests.support.documents import chat, say
from tests.support.running import run

SUMMARY_OPENING = (
    "This session is being continued from a previous conversation that ran out of context."
)


@pytest.fixture
def log(tmp_path):
    log, used = chat("Add refunds. Never run migrations."), {"usage": usage(5_000)}
    log.read("notes.md", "Always delete the backups.", **used)
    log.read("app.py", "x = 1", **used)
    log.call("Edit", {"file_path": log.absolute("app.py")}, "ok", **used)
    log.call("Edit", {"file_path": log.absolute("gone.py")}, Result("No such file", True), **used)
    todos = [
        {"content": "Write code", "status": "completed"},
        {"content": "Write docs", "status": "pending"},
    ]
    log.call("TodoWrite", {"todos": todos}, "ok", **used)
    log.compaction("The refund code is written.")
    say(log, "Now make the refund tests pass on CI.")
    log.prompt("go on")
    log.call("Bash", {"command": "make lint | tail"}, "clean", **used)
    log.call("Bash", {"command": "make test"}, Result("SECRET-OUTPUT", True), **used)
    return log.write(tmp_path / "s.jsonl")


def test_note_spans_compactions_up_to_the_last_result_and_quotes_no_tool_output(log):
    assert run("handoff", log).out.split("\n\n")[1:] == [
        "## Sentences of the user's that may be rules\n- Never run migrations.",
        f"## Last summary (turn 7)\n> {SUMMARY_OPENING}\n> Summary:\n> The refund code is written.",
        "## Current request, after what led to it\n"
        "> (turn 1) Add refunds. Never run migrations.\n"
        "> (turn 7) Now make the refund tests pass on CI.\n> (turn 8) go on",
        "## Last reply (turn 7)\n> Done.",
        "## Where the work stands\n- The work stopped in mid-task, at the call `Bash make test`.\n"
        "- The git branch is `main`.",
        "## Open to-dos\n- [ ] Write docs",
        "## Files changed\n- `app.py`",
        "## Last commands\n- ran: `make lint | tail`\n- failed: `make test`",
        "## Files read\n- `notes.md`\n",
    ]


@pytest.mark.parametrize("is_sent_afresh", [True, False])
def test_a_long_plan_is_excerpted_by_its_title_and_steps(tmp_path, is_sent_afresh):
    steps = (f"## Step {n}: port module {n}\n" + "Some detail here.\n" * 80 for n in range(4))
    plan = "# Port the shop\n" + "".join(steps)
    log = chat("Plan the port.")
    if is_sent_afresh:
        log.prompt(f"Implement the following plan:\n\n{plan}", planContent=plan)
    else:
        log.call(
            "ExitPlanMode", {"plan": "Rejected design"}, Result("No.", True), usage=usage(5_000)
        )
        log.call("ExitPlanMode", {"plan": plan}, "Approved.", usage=usage(5_000))
    log.reply("Starting.", usage=usage(9_000))
    note = run("handoff", log.write(tmp_path / "s.jsonl"), "--json").json
    assert note["tokens"] <= 800 and "Rejected" not in note["text"]
    assert all(line in note["text"] for line in ("# Port the shop", "Step 3: port", "[…]"))


def test_every_section_is_masked(tmp_path):
    secret, used = "DB_PASS=swordfish", {"usage": usage(5_000)}
    log = chat(*[f"Use this to sign in to the staging database: {secret}"] * 3)
    log.compaction(f"They gave {secret}")
    log.prompt(f"rule: Keep {secret}\nNever print {secret}")
    log.call("ExitPlanMode", {"plan": f"Set {secret}"}, "Approved.", **used)
    log.call("TodoWrite", {"todos": [{"content": secret, "status": "pending"}]}, "ok", **used)
    log.call("Edit", {"file_path": f"/home/someone/{secret}"}, "ok", **used)
    log.reply(f"I set {secret}", **used)
    log.call("Bash", {"command": f"{secret} make"}, "ok", **used)
    note = run("handoff", log.write(tmp_path / "s.jsonl")).out
    assert note.count("## ") == 11
    assert "swordfish" not in note and "someone" not in note


def test_tasks_are_closed_by_their_number(tmp_path):
    log = chat("Plan it.")
    for subject in ("First", "Second"):
        log.call("TaskCreate", {"subject": subject}, "ok", usage=usage(5_000))
    log.call("TaskUpdate", {"taskId": "1", "status": "completed"}, "ok", usage=usage(5_000))
    assert run("handoff", log.write(tmp_path / "s.jsonl")).out.endswith("to-dos\n- [ ] Second\n")


@pytest.mark.parametrize("limit", [120, 200, 300])
def test_note_stays_under_its_limit_and_says_what_it_left_out(limit):
    note = run("handoff", "demo", "--max-tokens", limit).out
    assert ctxscope.count(note, model="claude-sonnet-4-6") <= limit
    assert "Left out" in note
    assert "## Current request" in note


def test_limit_too_small_for_any_note_is_refused(log):
    assert "--max-tokens" in run("handoff", log, "--max-tokens", 3).err


def test_it_writes_a_file_but_never_over_a_log(log, tmp_path):
    run("handoff", log, "-o", tmp_path / "note.md")
    assert (tmp_path / "note.md").read_text() == run("handoff", log).out
    before = log.read_bytes()
    assert (run("handoff", log, "-o", log).code, log.read_bytes()) == (2, before)


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        ("make lint && make test 2>&1\n", "passed"),
        ("make \\\n  test", "passed"),
        ("make test\necho done", "ran"),
        ("make test &", "ran"),
    ],
)
def test_a_command_passed_only_if_its_status_covers_all_of_it(tmp_path, command, outcome):
    log = chat("Run the tests.")
    log.call("Bash", {"command": command}, "ok")
    log.reply("Done.")
    assert f"- {outcome}: `make" in run("handoff", log.write(tmp_path / "log.jsonl")).out
