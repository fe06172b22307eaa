import queue
import threading

import pytest

from ctxscope.model.errors import CtxscopeError
from ctxscope.tui.worker import Urgency, Worker


@pytest.fixture
def running():
    """A worker, and a function that receives its outcomes until it is idle."""
    part_fates = queue.Queue()
    worker = Worker(part_fates.put)
    worker.start()

    def drain():
        while not worker.idle:
            part_fates.get(timeout=10)()

    yield worker, drain
    worker.stop()


def test_an_abandoned_job_stops_at_its_next_report(running):
    worker, drain = running
    begun, resume, results = threading.Event(), threading.Event(), []

    def long_job():
        worker.report("Listing", 1, 4)
        begun.set()
        resume.wait()
        worker.report("Listing", 2, 4)
        results.append("went on")

    worker.submit("list", "Starting", long_job, results.append, results.append)
    begun.wait()
    assert worker.status[:3] == ("Listing", 1, 4)
    worker.abandon("list")
    worker.submit("next", "", lambda: "next", results.append, results.append)
    resume.set()
    drain()
    assert results == ["next"]


def test_a_long_pass_gives_way_to_a_key_and_then_starts_again(running):
    worker, drain = running
    begun, resume, results = threading.Event(), threading.Event(), []

    def long_pass():
        begun.set()
        resume.wait()
        worker.report("Following", 1, 2)
        return "pass"

    worker.submit("pass", "", long_pass, results.append, print, Urgency.SPARE)
    begun.wait()
    worker.submit("tab", "", lambda: "tab", results.append, print, Urgency.SOON)
    worker.submit("turn", "", lambda: "turn", results.append, print)
    resume.set()
    drain()
    assert results == ["turn", "tab", "pass"]


def test_bad_input_goes_to_the_handler_and_a_fault_is_raised(running):
    worker, drain = running
    error, failures = CtxscopeError("no such turn"), []

    def refuse():
        raise error

    worker.submit("a", "", refuse, print, failures.append)
    worker.submit("b", "", lambda: 1 / 0, print, failures.append)
    with pytest.raises(ZeroDivisionError):
        drain()
    assert failures == [error]
