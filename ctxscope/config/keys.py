"""These models say what a config may hold. Its JSON Schema is generated from them."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ctxscope.agents import registry
from ctxscope.analysis.advice.run_rules import RULES
from ctxscope.config.limits import Limit, Unit, parse_limit
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.workspace import globs


class Measure(StrEnum):
    """A measure is the figure that a budget limits."""

    STARTUP = "startup"
    WORST_PATH = "worst-path"
    FILE = "file"
    PEAK = "peak"
    COST = "cost"
    PRESENT = "present"

    @property
    def unit(self) -> Unit:
        return Unit.DOLLARS if self is Measure.COST else Unit.TOKENS


REPO_SIZES = frozenset({Measure.STARTUP, Measure.WORST_PATH, Measure.FILE})

ON_REPO = REPO_SIZES | {Measure.PRESENT}

ON_LOG = frozenset({Measure.PEAK, Measure.COST, Measure.PRESENT})


_TAKEN_BY = {
    "directories": ON_REPO,
    "paths": {Measure.FILE},
    "kinds": REPO_SIZES | {Measure.PEAK},
    "text": {Measure.PRESENT},
    "warn": set(Measure) - {Measure.PRESENT},
    "max": set(Measure) - {Measure.PRESENT},
    "max_growth": REPO_SIZES,
    "subagents": {Measure.COST},
}

_KINDS_HELD = {
    Measure.STARTUP: (Kind.INSTRUCTIONS, Kind.SKILLS, Kind.TOOLS),
    Measure.WORST_PATH: (Kind.INSTRUCTIONS, Kind.RULES, Kind.SKILLS, Kind.TOOLS),
    Measure.FILE: (Kind.INSTRUCTIONS, Kind.RULES, Kind.SKILLS),
}


def _limit(typed: object, info: ValidationInfo) -> Limit:
    # A measure that is missing or misspelt has an error of its own, which comes first.
    measure = info.data.get("measure", Measure.PEAK)
    is_growth = info.field_name == "max_growth"
    limit = parse_limit(typed, measure.unit, may_be_percent=is_growth or measure is Measure.PEAK)
    if limit.is_percent and limit.amount > 100 and not is_growth:
        raise ValueError("a share of the window is 100% at most")
    return limit


def _tokens(typed: object) -> Limit:
    return parse_limit(typed, Unit.TOKENS, may_be_percent=False)


def _known_agent(name: str) -> str:
    try:
        return registry.agents(name)[0].name
    except CtxscopeError as error:
        raise ValueError(str(error)) from None


def suggestion(typed: str, choices: Iterable[str]) -> str:
    names = list(map(str, choices))
    nearest = get_close_matches(typed.lower(), names, n=1)
    return f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(names)}"


def _known_rule(name: str) -> str:
    if name.lower() not in RULES:
        raise ValueError(f"unknown rule {name!r}; {suggestion(name, RULES)}")
    return name.lower()


def _usable(patterns: list[str]) -> list[str]:
    tidy = [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]
    if dead := next((pattern for pattern in tidy if not globs.can_match(pattern)), None):
        raise ValueError(f"no path can match {dead!r}")
    return tidy


def _as_table(value: object) -> object:
    return {"rule": value} if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


_Text = Annotated[str, Field(min_length=1)]

_Limit = Annotated[Limit, PlainValidator(_limit, json_schema_input_type=float | str)]

_Tokens = Annotated[Limit, PlainValidator(_tokens, json_schema_input_type=float | str)]

_Agent = Annotated[str, AfterValidator(_known_agent)]

_Globs = Annotated[
    list[_Text],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=list[str] | str),
]

_Rule = Annotated[str, AfterValidator(_known_rule), Field(json_schema_extra={"enum": [*RULES]})]


class _Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, str_strip_whitespace=True, use_attribute_docstrings=True
    )


class Ignored(_Table):
    """An entry leaves out the findings of a rule, those about some files, or both at once."""

    rule: _Rule | None = None
    path: Annotated[_Globs, AfterValidator(_usable)] | None = None
    """These are patterns as in a .gitignore beside this file."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.rule or self.path):
            raise ValueError("each entry needs a `rule`, a `path` or both")
        return self


_Ignored = Annotated[Ignored, BeforeValidator(_as_table, json_schema_input_type=Ignored | _Rule)]


class CountingKeys(_Table):
    """These keys say whose request is measured, and how."""

    agent: _Agent | None = None
    """This agent's first request is measured. By default the files present choose it."""
    model: _Text | None = None
    """A repo view assumes this model. The default is the agent's own."""
    tokenizer: _Text | None = None
    """This pins the figures across machines. The check stops where it is not available."""


class Budget(CountingKeys):
    """A budget names one thing to measure, and its limits."""

    name: _Text | None = None
    """Reports call the budget by this name. The default is its measure."""
    measure: Measure
    directories: _Globs | None = Field(None, alias="from")
    """These globs name the directories where people start the agent. Each gets a verdict."""
    paths: _Globs | None = None
    """A `file` budget checks the files that match these globs, or else all that can load."""
    kinds: Annotated[list[Kind], Field(min_length=1)] | None = None
    """Only these kinds of part are counted."""
    text: _Text | None = None
    """A `present` budget needs this sentence to be there."""
    subagents: StrictBool = False
    """A `cost` budget includes the session's subagents if this is true."""
    warn: _Limit | None = None
    """The check warns above this. It is written like `max`."""
    max: _Limit | None = None
    """The check fails above this: tokens (6000, "6k"), dollars for `cost`, or "60%" for `peak`."""
    max_growth: _Limit | None = None
    """The check fails on growing by more than this since `--base`: tokens, or "10%"."""

    def counts(self, kind: Kind) -> bool:
        return self.kinds is None or kind in self.kinds

    @field_validator(*_TAKEN_BY)
    @classmethod
    def _suits_the_measure(cls, value: Any, info: ValidationInfo) -> Any:
        measure = info.data.get("measure")
        if measure and measure not in _TAKEN_BY[info.field_name or ""]:
            raise ValueError(f"does not apply to the measure `{measure}`")
        held = _KINDS_HELD.get(measure) if measure and info.field_name == "kinds" else None
        if held and not set(held) & set(value):
            raise ValueError(f"`{measure}` would always be 0; it holds {', '.join(held)}")
        return value

    @model_validator(mode="after")
    def _can_be_breached(self) -> Self:
        if self.measure is Measure.PRESENT:
            if not any(character.isalnum() for character in self.text or ""):
                raise ValueError("a `present` budget needs the `text` to look for")
        elif not (self.max or self.warn or self.max_growth):
            raise ValueError("this budget has no limit; give it a `max`")
        warn, most = self.warn, self.max
        if warn and most and warn.is_percent == most.is_percent and warn.amount > most.amount:
            raise ValueError("`warn` is above `max`, so it would never be seen")
        return self


class Config(CountingKeys):
    """This is the top level of ctxscope.toml, or [tool.ctxscope] in pyproject.toml."""

    budget: list[Budget] = []
    """Each budget has a table of its own."""
    ignore: list[_Ignored] = []
    """`advise` and `fail_on` leave out these findings, given as rule names or as tables."""
    fail_on: list[_Rule] = []
    """`check` fails on a finding of any of these rules of `advise`."""
    fail_on_agents: list[_Agent] = []
    """`fail_on` also reads the repository as these agents do."""
    long_instructions: _Tokens | None = None
    """An instruction file is long past this many tokens. Without it, `fail_on` counts lines."""
    long_skill: _Tokens | None = None
    """A skill's body is long past this many tokens. Without it, `fail_on` counts lines."""
    approve_imports: StrictBool = False
    """If true, an import that leaves the start directory is taken to be approved, and counts."""
    plugins: StrictBool = False
    """If true, budgets count the enabled plugins whose files are in the repository."""
    mcp_snapshot: _Text | None = None
    """Budgets count the MCP servers by this file, which `ctxscope mcp -o` writes."""

    @field_validator("fail_on")
    @classmethod
    def _can_fail(cls, rules: list[str], info: ValidationInfo) -> list[str]:
        for entry in info.data.get("ignore", ()):
            if entry.rule in rules and not entry.path:
                raise ValueError(f"`{entry.rule}` could never fail, as `ignore` names it too")
        return list(dict.fromkeys(rules))
