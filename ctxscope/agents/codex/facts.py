"""This table holds all that depends on Codex's version or on a model.

Windows and tiers are those of the client's own list of models, and sizes were measured on its first
requests, all on `NEWEST_TESTED`. A log states its own window, which beats this table.
"""

from typing import NamedTuple

from ctxscope.agents.versions import Since
from ctxscope.model.profile import AgentProfile, Rereading
from ctxscope.model.usage import ServiceTier

NEWEST_TESTED = "0.177.3"
DEFAULT_MODEL = "gpt-6.3-astra"
DEFAULT_ROLE = "default"
COMPACTS_AT_PERCENT = 90
HAS_DEFAULT_TIERS = Since("0.177.3")

# The sizes are those of 13 real compactions, on 0.140 to 0.142. Their summaries are encrypted.
PROFILE = AgentProfile(
    kept_by_compaction=2_400,
    usual_rereading=Rereading(500, 0),
    heavy_rereading=Rereading(6_600, 2),
    skills_folder=".agents/skills",
    bare_head=12_000,
    to_compact="run /compact",
    to_start_afresh="run /new",
    to_compact_sooner="run /compact when a task is done, or set model_auto_compact_token_limit",
    to_inspect_head="run `ctxscope show . --agent codex` in the project",
    to_cap_output="set tool_output_token_limit in config.toml",
    to_wait="tell the agent in AGENTS.md to wait with a long yield_time_ms",
)


class VendorSizes(NamedTuple):
    """These are the tokens of the client's own text in a first request."""

    tools: int
    base_prompt: int
    skill_listing: int
    other_notices: int


class Model(NamedTuple):
    sizes: VendorSizes
    window: int = 272_000
    largest_window: int | None = 872_000
    """The setting `model_context_window` cannot go past this."""
    default_tier: ServiceTier = ServiceTier.STANDARD


_MODELS = {
    "gpt-6.3-astra": Model(VendorSizes(6531, 3475, 172, 1357)),
    "gpt-6.2-sol": Model(VendorSizes(6531, 5063, 172, 1417), window=500_000),
    "gpt-6.2-astra": Model(VendorSizes(6531, 5063, 172, 1357)),
    "gpt-6-astra": Model(VendorSizes(6690, 4083, 172, 1417)),
    "gpt-6.1-sol": Model(VendorSizes(6690, 4147, 172, 1417), window=500_000),
    "gpt-6.1-terra": Model(VendorSizes(6690, 4083, 172, 1417), window=500_000),
    "gpt-6-sol": Model(VendorSizes(6690, 3635, 172, 1417), default_tier=ServiceTier.FAST),
    "gpt-6-luna": Model(VendorSizes(6690, 3456, 172, 1417), default_tier=ServiceTier.FAST),
    "gpt-5.6-sol": Model(VendorSizes(6162, 3556, 172, 1388)),
    "gpt-5.6-terra": Model(VendorSizes(6162, 3556, 172, 1388)),
    "gpt-5.6-luna": Model(VendorSizes(5052, 3556, 172, 842)),
    "gpt-5.5": Model(VendorSizes(1215, 4401, 723, 842), largest_window=272_000),
}
_OTHER_MODEL = Model(VendorSizes(4197, 3879, 189, 879), largest_window=None)


def is_bundled(model: str) -> bool:
    return of_model(model) is not _OTHER_MODEL


def of_model(model: str) -> Model:
    """The client goes by the longest name that a model's own starts with."""
    known = max((name for name in _MODELS if model.startswith(name)), key=len, default=None)
    return _MODELS[known] if known else _OTHER_MODEL
