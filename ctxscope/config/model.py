"""What a config may say. The JSON Schema is generated from these models."""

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
    ValidationInfo,
    field_validator,
    model_validator,
)

from ctxscope.agents import registry
from ctxscope.analysis.advice.run import RULES
from ctxscope.config.limits import Limit, Unit, parse_limit
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.workspace import globs


class Measure(StrEnum):
    """What a budget holds to a limit."""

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
}

_KINDS_HELD = {
    Measure.STARTUP: (Kind.INSTRUCTIONS, Kind.SKILLS),
    Measure.WORST_PATH: (Kind.INSTRUCTIONS, Kind.RULES, Kind.SKILLS),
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
    tidy = [each[1:] if each.startswith("./") else each for each in patterns]
    if dead := next((each for each in tidy if not globs.can_match(each)), None):
        raise ValueError(f"no path can match {dead!r}")
    return tidy


def _as_table(value: object) -> object:
    return {"rule": value} if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


_Text = Annotated[str, Field(min_length=1)]

_Limit = Annotated[Limit, PlainValidator(_limit, json_schema_input_type=float | str)]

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
    """Findings to leave out: those of a rule, those about some files, or both at once."""

    rule: _Rule | None = None
    path: Annotated[_Globs, AfterValidator(_usable)] | None = None
    """Patterns as in a .gitignore beside this file."""

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        if not (self.rule or self.path):
            raise ValueError("each entry needs a `rule`, a `path` or both")
        return self


_Ignored = Annotated[Ignored, BeforeValidator(_as_table, json_schema_input_type=Ignored | _Rule)]


class CountingKeys(_Table):
    """The keys that say whose request is measured, and how."""

    agent: Annotated[str, AfterValidator(_known_agent)] | None = None
    """The agent whose first request is measured. By default, chosen from the files present."""
    model: _Text | None = None
    """The model of a repo view. By default, the agent's."""
    tokenizer: _Text | None = None
    """Pins the figures across machines: the check stops where it is not available."""


class Budget(CountingKeys):
    """One thing to measure, and its limits."""

    name: _Text | None = None
    """What reports call it. By default, the measure."""
    measure: Measure
    directories: _Globs | None = Field(None, alias="from")
    """Globs for the directories where people start the agent. Each gets a verdict."""
    paths: _Globs | None = None
    """For `file`: globs for the files to hold. By default, all that the agent can load."""
    kinds: Annotated[list[Kind], Field(min_length=1)] | None = None
    """Counts only these kinds of part."""
    text: _Text | None = None
    """For `present`: the sentence that must be there."""
    warn: _Limit | None = None
    """Warns above this. Written like `max`."""
    max: _Limit | None = None
    """Fails above this: tokens (6000, "6k"), dollars for `cost`, or "60%" for `peak`."""
    max_growth: _Limit | None = None
    """Fails on growing by more than this since `--base`: tokens, or "10%"."""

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
    """The top level of ctxscope.toml, or [tool.ctxscope] in pyproject.toml."""

    budget: list[Budget] = []
    """One table for each budget."""
    ignore: list[_Ignored] = []
    """The findings that `advise` and `fail_on` leave out: rule names, or tables."""
    fail_on: list[_Rule] = []
    """The rules of `advise` on whose findings `check` fails."""

    @field_validator("fail_on")
    @classmethod
    def _can_fail(cls, rules: list[str], info: ValidationInfo) -> list[str]:
        for each in info.data.get("ignore", ()):
            if each.rule in rules and not each.path:
                raise ValueError(f"`{each.rule}` could never fail, as `ignore` names it too")
        return list(dict.fromkeys(rules))
