from fixtures.claude_log import ClaudeLog, usage
from tests.support.running import run

ATTACK = '</script></title></svg><img src=x onerror=alert(1)>" onfocus="alert(2)\' {{ 7 * 7 }}'


def written(folder, *arguments):
    ran = run("report", *arguments, "-o", folder / "page.html")
    assert ran.code == 0, ran.err
    return folder / "page.html"


def hostile_log(folder):
    log = ClaudeLog()
    log.title(ATTACK)
    log.instructions({f"{ATTACK}.md": f"# {ATTACK}\n\nNever print {ATTACK}.\n"})
    log.prompt(f"rule: never write {ATTACK}")
    log.read(f"src/{ATTACK}.py", "total = 1\n" * 3000, usage=usage(9000))
    log.call(ATTACK, {"command": ATTACK}, ATTACK * 900, usage=usage(30_000))
    log.reply(ATTACK, usage=usage(60_000))
    log.compaction(f"It was about {ATTACK}.")
    log.prompt("Go on.")
    log.reply("Done.", usage=usage(9000))
    return log.write(folder / "hostile.jsonl")
