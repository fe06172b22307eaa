"""The jobs that are timed, each against its target."""

import json
import re
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import biglog
import long_history
import other_logs
import worst_path
from count_code import SAMPLE_EVERY
from logs import GrowingLog, Log, Logs
from programs import Programs
from timing import BENCH, MOST_RUNS, Home, Timing, expect, medians, new_home

Command = Callable[[Home, Log], Timing]

LINEAR = 11
SESSIONS = 100
LISTED_SESSIONS = 3000
_CALLS_IN_A_LISTED_SESSION = 8
_LOG_FOLDERS = (".claude/projects", ".codex/sessions")
# A log ends at nine tenths of this, just inside a window of a million tokens.
COMPACT_PAST_A_MILLION = 1_100_000


class Bench(NamedTuple):
    programs: Programs
    logs: Logs
    runs: int | None
    real_logs: Path | None
    """This home folder holds real logs, where the agents keep them."""


class Result(NamedTuple):
    ours: str
    peer: str
    ratio: float
    target: str
    is_met: bool


def first_look(bench: Bench) -> Result:
    log = bench.logs.get(100)
    ours, rival = medians(
        bench.runs,
        partial(_unseen, bench, bench.programs.show, log),
        partial(_unseen, bench, bench.programs.rival, log),
    )
    return _at_most(0.9, ours, "rival", rival, mebibytes=150)


def again(bench: Bench, log: Log, limit: float) -> Result:
    with new_home() as home:
        trials = [partial(run, home, log) for run in (bench.programs.show, bench.programs.rival)]
        for warm_up in trials:
            warm_up()
        ours, rival = medians(bench.runs, *trials)
    return _at_most(limit, ours, "rival", rival)


def appended(bench: Bench) -> Result:
    ours, rival = _growing(bench, bench.programs.show, bench.programs.rival)
    return _at_most(0.25, ours, "rival", rival)


def statusline(bench: Bench) -> Result:
    ours, ccusage = _growing(bench, bench.programs.statusline, bench.programs.ccusage)
    return _at_most(0.6, ours, "ccusage", ccusage)


def beside_the_rival(bench: Bench, name: str, limit: float, *, is_warm: bool) -> Result:
    """A first answer follows a `show` of the same log, as it does when a user looks around."""
    log, command = bench.logs.get(100), getattr(bench.programs, name)

    def ours() -> Timing:
        with new_home() as home:
            bench.programs.show(home, log)
            if is_warm:
                command(home, log)
            timing: Timing = command(home, log)
        return timing

    with new_home() as home:
        timing, rival = medians(bench.runs, ours, partial(bench.programs.rival, home, log))
    return _at_most(limit, timing, "rival", rival)


def other_agent_again(bench: Bench, agent: str) -> Result:
    with new_home() as home:
        logs = bench.logs.of_agent(agent, 100), bench.logs.get(100)
        trials = [partial(bench.programs.show, home, log) for log in logs]
        for warm_up in trials:
            warm_up()
        other, claude = medians(bench.runs, *trials)
    return _at_most(2, other, "Claude Code's log", claude)


def many_calls(bench: Bench) -> Result:
    logs = bench.logs.of_calls(9000), bench.logs.of_calls(900)
    trials = (partial(_unseen, bench, bench.programs.dilution, log) for log in logs)
    large, small = medians(bench.runs, *trials)
    return _at_most(LINEAR, large, "itself at 900 calls", small)


def many_sessions(bench: Bench) -> Result:
    text = bench.logs.of_calls(_CALLS_IN_A_LISTED_SESSION).path.read_text()
    with new_home() as home:
        for number in range(LISTED_SESSIONS):
            id_ = str(uuid.UUID(int=number + 1 << 96))
            copy = home.path / f".claude/projects/-srv-app-{number % 30}/{id_}.jsonl"
            copy.parent.mkdir(parents=True, exist_ok=True)
            own = text.replace(biglog.SESSION, id_).replace("_00000000", f"_{number:08d}")
            copy.write_text(re.sub(r'(Uuid|uuid)":"\w{8}', rf'\1":"{number:08d}', own))
        ours = partial(bench.programs.sessions, home, LISTED_SESSIONS)
        ours()
        timing, ccusage = medians(bench.runs, ours, partial(bench.programs.ccusage_of_all, home))
    return _at_most(1, timing, "ccusage", ccusage)


def largest_real(bench: Bench, *, is_warm: bool) -> Result:
    """Real text is not all ASCII, and takes paths of the tokenizer that generated text does not."""
    assert bench.real_logs
    logs = bench.real_logs.glob(f"{_LOG_FOLDERS[0]}/*/*.jsonl")
    path = max(logs, key=lambda log: log.stat().st_size)

    def ours() -> Timing:
        with new_home() as home:
            bench.programs.show(home, bench.logs.unrelated())
            if is_warm:
                bench.programs.show_real(home, path)
            return bench.programs.show_real(home, path)

    with new_home() as home:
        timing, rival = medians(bench.runs, ours, partial(bench.programs.rival_real, home, path))
    return _at_most(2, timing, f"rival, at {path.stat().st_size / 1e6:.1f} MB", rival)


def tenfold(bench: Bench, command: Command, megabytes: int, mebibytes: int | None = None) -> Result:
    logs = bench.logs.get(megabytes * 10), bench.logs.get(megabytes)
    large, small = medians(bench.runs, *(partial(_unseen, bench, command, log) for log in logs))
    return _at_most(LINEAR, large, f"itself at {megabytes} MB", small, mebibytes)


def cost_of_all(bench: Bench, limit: float, *, is_warm: bool) -> Result:
    with _home_with_sessions(bench, SESSIONS, bench.real_logs) as home:
        ours = partial(bench.programs.cost, home) if is_warm else partial(_cold_cost, bench, home)
        if is_warm:
            ours()
        timing, ccusage = medians(bench.runs, ours, partial(bench.programs.ccusage_of_all, home))
    logs = "real" if bench.real_logs else "generated"
    return _at_most(limit, timing, f"ccusage, on {logs} logs", ccusage, mebibytes=300)


def cost_tenfold(bench: Bench) -> Result:
    with (
        _home_with_sessions(bench, SESSIONS) as many,
        _home_with_sessions(bench, SESSIONS // 10) as few,
    ):
        large, small = medians(bench.runs, *(partial(_cold_cost, bench, h) for h in (many, few)))
    return _at_most(LINEAR, large, f"itself at {SESSIONS // 10} sessions", small, mebibytes=300)


@contextmanager
def _home_with_sessions(bench: Bench, count: int, real: Path | None = None) -> Iterator[Home]:
    with new_home() as home:
        for folder in _LOG_FOLDERS if real else ():
            if real and (real / folder).is_dir():
                shutil.copytree(real / folder, home.path / folder)
        for seed in () if real else range(count):
            copy = home.path / f".claude/projects/-srv-app/{seed:08x}.jsonl"
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(bench.logs.get(1, seed=seed + 1).path, copy)
        yield home


def _cold_cost(bench: Bench, home: Home) -> Timing:
    """Only another log has warmed the cache."""
    shutil.rmtree(home.path / "cache", ignore_errors=True)
    bench.programs.show(home, bench.logs.unrelated())
    return bench.programs.cost(home)


def counting(bench: Bench) -> Result:
    def count(counter: str) -> Timing:
        with new_home() as home:
            timing = home.run(bench.programs.python, BENCH / "count_code.py", counter)
        return timing._replace(seconds=json.loads(timing.output)["seconds"])

    timings = medians(bench.runs, partial(count, "ctxscope"), partial(count, "ctok"))
    ours, plain = (json.loads(timing.output) for timing in timings)
    expect("the sample's counts are ctok's", ours["sample"] == plain["sample"], True)
    speed, plain_speed = (
        answer["megabytes"] / timing.seconds
        for answer, timing in zip((ours, plain), timings, strict=True)
    )
    sample = f"1 file in {SAMPLE_EVERY} ({len(plain['sample'])} files, {plain['megabytes']:.1f} MB)"
    return Result(
        f"{speed:.2f} MB/s: {timings[0]}",
        f"ctok on {sample}, {plain_speed:.2f} MB/s: {timings[1]}",
        speed / plain_speed,
        "at least 20 x, same counts",
        speed >= 20 * plain_speed,
    )


def tui_step(bench: Bench) -> Result:
    log = bench.logs.get(0, COMPACT_PAST_A_MILLION)
    answers = []

    def step(home: Home, log: Log) -> Timing:
        timing = home.run(bench.programs.python, BENCH / "tui_step.py", log.path)
        answers.append(json.loads(timing.output))
        expect("tokens", answers[-1]["tokens"], log.turns[-1].tokens)
        return timing

    with new_home() as home:
        (timing,) = medians(bench.runs, partial(step, home, log))
    middle, p95 = (median(answer[key] for answer in answers) for key in ("median_ms", "p95_ms"))
    ours = f"p95 {p95:.0f} ms, median {middle:.0f} ms, {timing.mebibytes:.0f} MiB (n={timing.runs})"
    return Result(ours, "none; the ratio is to the target", p95 / 50, "p95 in 50 ms", p95 <= 50)


def worst_paths(bench: Bench) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        roots = {size: Path(folder, str(size)) for size in worst_path.SIZES}
        for size, root in roots.items():
            worst_path.generate(root, size)
        checks = (partial(worst_path.check, bench.programs.python, r) for r in roots.values())
        small, large = medians(bench.runs, *checks)
    return _at_most(10, large, f"itself at {worst_path.SIZES[0]:,} files", small)


def history(bench: Bench) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        long_history.generate(Path(folder))
        run = partial(long_history.run, bench.programs.python, Path(folder))
        ours, check = medians(bench.runs, partial(run, "history"), partial(run, "check"))
    return _at_most(20, ours, "one `check`", check)


def _unseen(bench: Bench, command: Command, log: Log) -> Timing:
    """A first look, with a cache that only another log has warmed."""
    with new_home() as home:
        bench.programs.show(home, bench.logs.unrelated())
        return command(home, log)


def _growing(bench: Bench, ours: Command, peer: Command) -> list[Timing]:
    with new_home() as home:
        growing = GrowingLog(bench.logs.get(100), home, held_back=bench.runs or MOST_RUNS)
        for warm_up in (ours, peer):
            warm_up(home, growing.log)
        return medians(
            bench.runs, lambda: ours(home, growing.grow()), lambda: peer(home, growing.log)
        )


def _at_most(
    limit: float, ours: Timing, name: str, peer: Timing, mebibytes: int | None = None
) -> Result:
    ratio = ours.seconds / peer.seconds
    target = f"at most {limit} x" + (f", in {mebibytes} MiB" if mebibytes else "")
    fits = mebibytes is None or ours.mebibytes <= mebibytes
    return Result(str(ours), f"{name}: {peer}", ratio, target, ratio <= limit and fits)


class Row(NamedTuple):
    name: str
    job: str
    measure: Callable[[Bench], Result]
    has_ledger: bool = False
    needs_real_logs: bool = False


def _whole_session_rows(name: str, method: str) -> Iterator[Row]:
    first = partial(beside_the_rival, name=method, limit=4, is_warm=False)
    second = partial(beside_the_rival, name=method, limit=1, is_warm=True)
    yield Row(name, f"`{name}`, 100 MB", first)
    yield Row(f"{name}-again", f"`{name}`, 100 MB, asked again", second)


_ON_A_LOG = (
    Row("first", "`show`, first look at 100 MB", first_look),
    Row("again", "`show`, the same 100 MB again", lambda b: again(b, b.logs.get(100), 0.25)),
    Row("appended", "`show`, 100 MB and one more turn", appended),
    Row("small", "`show`, 1.4 MB, warm", lambda b: again(b, b.logs.small(), 2)),
    Row("statusline", "`statusline`, 100 MB and growing", statusline),
    Row("gigabyte", "`show`, first look at 1 GB", lambda b: tenfold(b, b.programs.show, 100, 600)),
    Row("tui", "TUI, one step in a million tokens", tui_step),
    Row("hook", "`hook`, 100 MB", lambda b: beside_the_rival(b, "hook", 1, is_warm=False)),
    *_whole_session_rows("advise", "advise"),
    *_whole_session_rows("compaction", "compaction"),
    *_whole_session_rows("dilution", "dilution"),
    *_whole_session_rows("trace", "trace"),
    *_whole_session_rows("cost", "cost_of_one"),
    Row("turns", "`turns --count`, 100 MB", lambda b: tenfold(b, b.programs.turns, 10)),
)
ROWS = (
    *_ON_A_LOG,
    *(Row(f"{r.name}-ledger", f"{r.job}, with a ledger", r.measure, True) for r in _ON_A_LOG),
    *(
        Row(agent, f"`show`, 100 MB of {agent}, warm", partial(other_agent_again, agent=agent))
        for agent in other_logs.WRITERS
    ),
    Row("calls", "`dilution`, 9,000 calls after one prompt", many_calls),
    Row("sessions", f"`sessions --all`, {LISTED_SESSIONS:,} sessions, warm", many_sessions),
    Row(
        "real-first",
        "`show`, largest real log, first look",
        partial(largest_real, is_warm=False),
        needs_real_logs=True,
    ),
    Row(
        "real-again",
        "`show`, largest real log, warm",
        partial(largest_real, is_warm=True),
        needs_real_logs=True,
    ),
    Row("cost-cold", "`cost --all-projects`, cold", lambda b: cost_of_all(b, 15, is_warm=False)),
    Row("cost-warm", "`cost --all-projects`, warm", lambda b: cost_of_all(b, 1, is_warm=True)),
    Row("cost-tenfold", f"`cost --all-projects`, {SESSIONS} sessions", cost_tenfold),
    Row("count", "Counting 40 MB of fresh code", counting),
    Row("worst-path", f"`check`, worst path of {worst_path.SIZES[-1]:,} files", worst_paths),
    Row("history", f"`history`, {long_history.COMMITS:,} commits", history),
)
