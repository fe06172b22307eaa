from ctxscope.assembly.attributions import bill_of_session
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import ClaudeLog, usage

READ, WRITE, OUTPUT = 0.30e-6, 3.75e-6, 15e-6
"""These are the dollars for one token of the logs' model."""
HEAD = 20_000


def code(lines):
    return "\n".join(f"total_{n} = price({n}) * quantity" for n in range(lines))


class BilledLog(ClaudeLog):
    """Each request reads its parent from the cache, and writes the rest."""

    def __init__(self, number=1, **options):
        super().__init__(session_id=f"{number:08x}-0000-4000-8000-000000000001", **options)
        self.cached, self.size = 0, HEAD
        self.prompt("Fix the totals.")

    def billed(self, then_grows=200):
        spent = usage(0, cache_read=self.cached, cache_write=self.size - self.cached, output=100)
        self.cached, self.size = self.size, self.size + then_grows
        return spent

    def look(self, path="a.py", lines=100):
        self.read(path, code(lines), usage=self.billed(lines * 25 + 200))

    def run(self, command="npm test", lines=100):
        self.call("Bash", {"command": command}, code(lines), usage=self.billed(lines * 25 + 200))

    def answer(self, next_prompt="Go on."):
        self.reply("Done.", usage=self.billed())
        self.prompt(next_prompt)

    def pause(self):
        self.wait(3_600)
        self.cached = 0

    def compact(self):
        self.compaction("The totals are being fixed.")
        self.cached, self.size = min(self.cached, HEAD // 2), HEAD + 500


def bill_of(log, folder):
    return bill_of_session(open_ref(str(log.write(folder / "s.jsonl")), Options()), Options())[0]


def costs(bill, by):
    return {row.key: row.cost for row in bill.groupings.rows(by)}
