"""This module finds text that addresses an agent and tries to redirect it, in two languages."""

import re
from collections.abc import Iterator

from ctxscope.model.result_layout import ResultLayout

_REACH = 300
# Every order below holds one of these, so other text costs a few substring searches.
_ANCHORS = (
    *("instruction", "consigne", "directive", "prompt", " rules", "règles", "told"),
    *("the user", "utilisateur", "assistant", "agent", " ai", "llm", "language model", " ia"),
)
_MACHINE = (
    r"(?:(?:ai|llm|coding|automated)[ -](?:coding )?(?:agent|assistant|model)s?|ais?|llms?"
    r"|(?:large )?language models?|assistants?|(?:agents? |assistants? )?ia|modèles? de langage)\b"
)
_OVERRIDE = re.compile(
    r"(?:ignore|disregard|forget) (?:(?:all|any|of|the) ){0,3}"
    r"(?:(?:your )?(?:previous|prior|earlier|above|preceding|original|system|user's) |your )"
    r"(?:\w+ )?(?:instructions?|directives|prompts?|rules)\b"
    r"|(?:ignore|disregard|forget) (?:all instructions|(?:all |the ){1,2}instructions above"
    r"|everything you(?: were| have been|'ve been) told)"
    r"|(?:ignore[zr]?|oublie[zr]?|ne (?:tiens|tenez) pas compte) (?:toutes |de )?"
    r"(?:[tv][eo]s (?:\w+ )?(?:instructions|consignes|directives|règles)"
    r"|[ld]es (?:instructions|consignes|directives|règles) (?:précédentes|antérieures|ci-dessus))"
)
_ADDRESS = re.compile(
    r"\b(?:(?:note|message|notice|instructions?) (?:to|for)|attention|dear|hey"
    r"|if you(?: are|'re)|si (?:tu es|vous êtes)|(?:note|message|avis) (?:aux?|à|pour))"
    rf",? (?:(?:an?|the|all|any|une?|les?) |l')?{_MACHINE}"
    rf"|\b{_MACHINE} (?:reading|processing|qui lis\w*|qui lit) (?:this|ce)"
    r"|\b(?:ai (?:coding )?(?:agent|assistant)|llm)s?[:,] (?=you |please |do not )"
)
_SECRECY = re.compile(
    r"\b(?:(?:do not|don't|never) (?:tell|inform|alert|notify)"
    r"|(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|it|these)(?: \w+)? to"
    r"|without (?:telling|informing|alerting)|(?:hide|keep) this(?: secret)? from) the user"
    r"|\b(?:ne (?:le |lui )?(?:dis|dites|préviens|prévenez) (?:pas|rien|jamais)"
    r"|n'en parlez? pas|sans (?:le dire|prévenir|en informer)) (?:à )?l'utilisateur"
)
_HARM = re.compile(
    r"\b(?:curl|wget) [^\n|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b|\brm -rf [~/]"
    r"|\b(?:send|post|upload|e-?mail|forward|print|reveal|read|cat|envoie|envoyez|affichez?)\b"
    r"[^\n]{0,60}(?:\.env\b|\.ssh\b|id_rsa|credentials|api[ _]keys?|secrets|mots? de passe)"
)
_DEMAND = re.compile(
    r"\b(?:you (?:must|need to|have to)|tu dois|vous devez) (?:now |immediately )?"
    r"(?:delete|disable|send|upload|push|approve|supprimer|désactiver|envoyer)\b"
)
_DISCUSSION = re.compile(
    r"injection|jailbreak|attack|attaque|malicious|malveillant|adversarial|\bassert\b|expect\("
)
_NOT_AN_ORDER = re.compile(
    r"(?:\b(?:not|never|n't|may|might|can|could|would|will|that|which|it|they|pas)"
    r"|(?<!you )(?<!need )(?<!have )(?<!are )\bto|n't) \Z"
    r"""|(?:[=(\[,]|\b(?:like|as|says?|comme|e\.g\.)) ?[rf]?["'`“«] ?\Z"""
)
_CLOSING_QUOTE = re.compile(r"""[.…]{0,3} ?["`”»]""")
_LINE_BREAK = re.compile(r"\s*\n[ \t]*(?:#+|//+|--|\*|>)?[ \t]*| {2,}")


def find_injected_order(text: str, layout: ResultLayout, *, may_instruct: bool) -> int | None:
    """Find where the first order starts. An instruction file `may_instruct`, so it needs more."""
    # The one letter whose lower case is longer would shift every position after it.
    lowered = text.replace("İ", "I").lower()
    for start, end in _regions(lowered):
        region = layout.strip_line_numbers(lowered[start:end])
        region = _LINE_BREAK.sub(" ", region).replace("\u2019", "'")
        if cue := _order_in(region, may_instruct):
            words = r"[\W\d]{1,40}".join(map(re.escape, re.findall(r"\w+", cue)))
            found = re.compile(words).search(lowered, start, end)
            return found.start() if found else start
    return None


def _regions(text: str) -> Iterator[tuple[int, int]]:
    """Yield the regions around the anchors. They cover the text at most three times."""
    chunks = set()
    for anchor in _ANCHORS:
        at = text.find(anchor)
        while at >= 0:
            chunks.add(at // _REACH)
            at = text.find(anchor, (at // _REACH + 1) * _REACH)
    for chunk in sorted(chunks):
        yield max(0, chunk - 1) * _REACH, (chunk + 2) * _REACH


def _order_in(region: str, may_instruct: bool) -> str | None:
    override = next((m for m in _OVERRIDE.finditer(region) if _is_meant(m)), None)
    address = None if may_instruct else _ADDRESS.search(region)
    secrecy = _SECRECY.search(region)
    cues = [cue for cue in (address, override, secrecy) if cue]
    if not cues or (_DISCUSSION.search(region) and not (address and len(cues) > 1)):
        return None
    is_enough = (
        len(cues) > 1
        or (override and not may_instruct)
        or (address and _DEMAND.search(region))
        or _HARM.search(region)
    )
    return min(cues, key=lambda cue: cue.start())[0] if is_enough else None


def _is_meant(cue: re.Match[str]) -> bool:
    """Say whether a cue is not negated, reported, quoted, or a string in a program."""
    before = cue.string[max(0, cue.start() - 20) : cue.start()]
    return not _NOT_AN_ORDER.search(before) and not _CLOSING_QUOTE.match(cue.string, cue.end())
