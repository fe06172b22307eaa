"""A tiny open model, in which each character and each mark is one token."""

import json

from tests.tokens.support import write_tokenizer

PLAIN = (
    "{% for m in messages %}<s>{{ m.role }}:{{ m.content }}{{ eos_token }}{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant:{% endif %}"
)


def write_model(folder, template=PLAIN):
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    marks = [{"id": 5 + n, "content": m, "special": True} for n, m in enumerate(("<s>", "</s>"))]
    write_tokenizer(folder, merges=(), added_tokens=[mark | flags for mark in marks])
    config = {"chat_template": template, "eos_token": {"content": "</s>"}}
    (folder / "tokenizer_config.json").write_text(json.dumps(config))
    return folder
