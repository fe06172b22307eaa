"""These rules judge wording. They read English and can be wrong, so they give notes."""

import re
from collections.abc import Iterator

from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.advice.setup_context import SetupContext, SetupFile
from ctxscope.analysis.directives.text_blocks import text_blocks
from ctxscope.wire.json_values import as_text
from ctxscope.workspace import front_matter

_SAYS_WHEN = re.compile(
    r"\b(?:when(?:ever)?|if|before|after|during|while|once|trigger\w*|invoke\w*|proactively"
    r"|use[ds]? (?:this |it |skill )*(?:for|to|on|in|at|as|with|only)|useful|asks?|requests?)\b",
    re.IGNORECASE,
)
_COMMAND = re.compile(r"(?<!\S)/\w")
_BRIEF = 100
_ONE_WORD = re.compile(r"[A-Za-z-]+\.?")
_ENGLISH = re.compile(r"\b(?:the|and|of|to|for|with|from|an|this|helps?)\b", re.IGNORECASE)

_VIRTUE = (
    r"(?:clean|good|great|readable|maintainable|(?:high[- ])?quality|elegant|efficient|robust"
    r"|simple|clear|idiomatic|professional|well[- ](?:structured|written|organi[sz]ed))"
)
_VIRTUES = rf"{_VIRTUE}(?:(?:,?\ and|,)?\ {_VIRTUE}){{0,6}}"
_PLATITUDE = re.compile(
    rf"""(?:(?:always|please|try\ to|make\ sure\ to|you\ (?:should|must))\ )*(?:
      (?:write|produce|prefer)\ {_VIRTUES}\ code
    | (?:keep|make|ensure)\ (?:the\ |your\ |all\ )?(?:code|things|it)\ (?:is\ )?{_VIRTUES}
    | (?:follow|use|apply|adhere\ to)\ (?:(?:industry|coding|standard|the)\ )*
      (?:best|good)\ (?:coding\ )?practices
    | be\ (?:careful|thorough|helpful|smart|diligent) | do\ (?:your\ best|a\ good\ job)
    | use\ (?:common\ sense|good\ judge?ment) | (?:avoid|do\ not\ (?:make|write|introduce)
      | don't\ (?:make|write|introduce))\ (?:any\ )?(?:bugs|mistakes|bad\ code)
    | (?:handle\ errors|format\ code|test\ your\ (?:code|changes))
      \ (?:properly|appropriately|well|correctly)
    )[.!]*""",
    re.IGNORECASE | re.VERBOSE,
)


def skill_trigger(context: SetupContext) -> Iterator[Finding]:
    for file in context.listed:
        fields = front_matter.parse(file.saved).fields
        description = as_text(fields.get("description")).strip()
        is_vague = file.path.endswith("/SKILL.md") and _lacks_a_trigger(description, file)
        if is_vague and not _is_called_by_name(file, context):
            finding = Finding(
                rule="skill-trigger",
                severity=Severity.NOTE,
                message="its description does not say when to use the skill",
                fix='Add "Use when ...": the description is all that the model chooses by.',
                evidence=description,
                path=file.path,
                tokens=context.count(file.text),
            )
            yield context.carried(finding, file)


def _lacks_a_trigger(description: str, skill: SetupFile) -> bool:
    """A detailed description implies its occasion, and a skill with arguments is typed by hand."""
    if skill.has_own_trigger or _COMMAND.search(description):
        return False
    is_brief = len(description) <= _BRIEF
    is_judged = _ENGLISH.search(description) or _ONE_WORD.fullmatch(description)
    return is_brief and bool(is_judged) and not _SAYS_WHEN.search(description)


def _is_called_by_name(skill: SetupFile, context: SetupContext) -> bool:
    """Say whether another file mentions this skill. A plain word counts only if it is in code."""
    name = skill.path.split("/")[-2]
    before = r"(?<![\w-])" if "-" in name else "[`/$]"
    mention = re.compile(rf"{before}{re.escape(name)}(?![\w-])")
    others = (file for file in (*context.instructions, *context.skills) if file.path != skill.path)
    return any(name in file.text and mention.search(file.text) for file in others)


def vague_line(context: SetupContext) -> Iterator[Finding]:
    """Report only a whole paragraph or item, since any more words may make it checkable."""
    for file in context.instructions:
        for block in text_blocks(file.text):
            text = file.text[block.start : block.end]
            is_lead = file.text[block.end :].lstrip("\r\n").startswith((" ", "\t"))
            words = " ".join(text.replace("*", "").split())
            if block.kind in ("prose", "item") and not is_lead and _PLATITUDE.fullmatch(words):
                finding = Finding(
                    rule="vague-line",
                    severity=Severity.NOTE,
                    message="this line asks for nothing that can be checked",
                    fix="Name the command, limit or pattern that you mean, or delete the line.",
                    evidence=text,
                    path=file.path,
                    line=file.line(block.start),
                    tokens=context.count(text),
                )
                yield context.carried(finding, file)
