import pytest

from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers.select import NAMES, by_name, choose, for_model
from tests.tokens.support import WITHOUT_CTOK, in_new_process, needs_ctok

MODELS = {
    "claude-3.0": """claude-3-haiku-20240307 claude-3-7-sonnet-latest claude-opus-4-20250514
        claude-opus-4-1-20250805 claude-sonnet-4-5 Claude-Opus-4-6[1M] claude-sonnet-4@20250514
        us.anthropic.claude-sonnet-4-20250514-v1:0 anthropic.claude-opus-4-6-v1 sonnet-4.5
        anthropic/claude-sonnet-4.5 claude-4-sonnet databricks-claude-sonnet-4""",
    "claude-4.7": """claude-opus-4-7 claude-opus-4-7[1m] claude-opus-4-7@default claude-opus-4.7
        arn:aws:bedrock:us-east-1:0:inference-profile/global.anthropic.claude-opus-4-7-v1:0""",
    "claude-4.8": """claude-opus-4-8 claude-opus-4-10 claude-sonnet-5 claude-opus-5-5 claude-fable-5
        claude-haiku-6-20280101 opus sonnet[1m] haiku opusplan""",
    "o200k_base": """gpt-5 GPT-5.6-sol gpt-6.3 gpt-5-codex codex-mini-latest o1 o4-mini gpt-4o-mini
        chatgpt-4o-latest gpt-4.1 gpt-oss:20b openai/gpt-oss-120b openai.gpt-oss-20b-1:0""",
    "cl100k_base": "gpt-4 gpt-4-turbo gpt-4-0613 gpt-3.5-turbo gpt-35-turbo ft:gpt-3.5-turbo:x",
    "estimate": """gemini-2.5-pro example/model example/qwen-27b-claude-4.6-distilled olmo-2
        openai-community/gpt2 <synthetic>""",
}


@pytest.mark.parametrize(
    ("model", "name"), [(model, name) for name in MODELS for model in MODELS[name].split()]
)
def test_a_model_gets_its_vocabulary(model, name):
    assert for_model(model).name == name
    assert for_model(model) is by_name(name)


@pytest.mark.parametrize("spelling", ["O200K_BASE", "o200k", " O200k "])
def test_a_name_may_be_spelled_loosely(spelling):
    assert by_name(spelling) is by_name("o200k_base")


def test_a_name_wins_over_the_model():
    assert choose("claude-opus-5-5", "cl100k_base").name == "cl100k_base"
    assert choose("claude-opus-5-5", None).name == "claude-4.8"


@pytest.mark.parametrize(
    ("name", "nearest"),
    [("o200_base", "o200k_base"), ("cluade-4.7", "claude-4.7"), ("claude-opus-4-6", "claude-3.0")],
)
def test_an_unknown_name_gets_the_nearest(name, nearest):
    with pytest.raises(CtxscopeError, match=rf"Did you mean {nearest}\?"):
        by_name(name)


@pytest.mark.parametrize("name", ["", "~nobody-here", "a\0b", "z" * 300])
def test_an_unknown_name_gets_the_choices(name):
    with pytest.raises(CtxscopeError, match=", ".join(NAMES)):
        by_name(name)


@pytest.mark.parametrize("name", NAMES)
def test_no_text_is_no_tokens(name):
    tokenizer = by_name(name)
    assert (tokenizer.count(""), tokenizer.count_embedded(""), tokenizer.split("")) == (0, 0, [])


def test_an_unknown_model_is_estimated_by_a_stated_factor():
    tokenizer = for_model("gemini-2.5-pro")
    assert (tokenizer.count(" a" * 100), tokenizer.basis) == (110, Basis.ESTIMATED)
    assert "o200k_base x 1.1" in tokenizer.caveats[0]


@pytest.mark.parametrize(("name", "tokens"), [("claude-3.0", 115), ("claude-4.8", 153)])
def test_without_ctok_claude_is_estimated_and_says_so(name, tokens):
    ask = f"[(t := select.by_name({name!r})).name, t.basis, t.count(' a' * 100), *t.caveats]"
    (*facts, caveat), _ = in_new_process(ask, WITHOUT_CTOK)
    assert facts == [name, "estimated", tokens]
    assert f"x {tokens / 100}" in caveat
    assert "Python 3.12" in caveat


@needs_ctok
def test_the_basis_is_known_without_loading_anything():
    assert in_new_process("select.for_model('opus').basis") == ("counted", [])


@needs_ctok
def test_estimates_and_exact_counts_never_share_a_cache_entry():
    ask = "select.by_name('claude-4.8').count('Je fiabilise la prod')"
    counts = [in_new_process(ask, setup)[0] for setup in (WITHOUT_CTOK, "", WITHOUT_CTOK)]
    assert counts == [9, 10, 9]
