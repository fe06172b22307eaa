"""The findings about a conversation: its waste, and text that is not what it seems."""

from collections.abc import Iterator, Sequence

from ctxscope.analysis.advice import waste_loads, waste_reads
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.advice.provenance import Provenance
from ctxscope.analysis.advice.session_bill import Bill
from ctxscope.analysis.advice.session_stays import Stay, Stays
from ctxscope.analysis.advice.waste_cache import CacheBreaks
from ctxscope.model.document import Document
from ctxscope.model.session import Session

RULES: tuple[str, ...] = (
    "repeated-read",
    "stale-read",
    "large-output",
    "unused-tool",
    "duplicate-instructions",
    "cache-break",
    "reread-after-compaction",
    "foreign-instruction",
    "typed-role-mark",
    "hidden-characters",
)


def findings(session: Session, document: Document) -> list[Finding]:
    """One pass over the branch that leads to the document. The findings are not ranked."""
    branch = session.branch(document.turn)
    stays, breaks, provenance = Stays(len(branch)), CacheBreaks(session), Provenance(session)
    compactions = set()
    for request, moment in enumerate(session.moments(branch)):
        entered = stays.see(moment, request)
        breaks.see(moment, entered, stays.left)
        for segment, stay in entered:
            provenance.see(moment, segment, stay)
        if moment.turn.compacted:
            compactions.add(request)
    bill = Bill(session, branch)
    return [
        *provenance.findings(bill),
        *_reads_and_results(stays.all, bill, frozenset(compactions)),
        *waste_loads.unused_tool(stays.all, bill, session.activity(document.turn).action),
        *waste_loads.duplicate_instructions(stays.all, bill),
        *breaks.findings(),
    ]


def _reads_and_results(
    stays: Sequence[Stay], bill: Bill, compactions: frozenset[int]
) -> Iterator[Finding]:
    """A copy that should not be there at all is not also called too long."""
    blamed: set[Stay] = set()
    for file in waste_reads.files_of(stays):
        reread = file.reread(compactions)
        blamed.update(file.repeated, file.replaced, reread)
        yield from waste_reads.repeated_read(file, bill)
        yield from waste_reads.stale_read(file, bill)
        yield from waste_reads.reread_after_compaction(file, reread, bill)
    yield from waste_loads.large_output((stay for stay in stays if stay not in blamed), bill)
