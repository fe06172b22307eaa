"""Small projects with budgets."""

import json

from tests.support.running import run


def budget(measure, **keys):
    pairs = {"measure": measure, **keys}.items()
    return "[[budget]]\n" + "".join(f"{k.rstrip('_')} = {json.dumps(v)}\n" for k, v in pairs)


def config(*budgets):
    """With a tokenizer that every Python has, in which each of `words` is one token."""
    return {"ctxscope.toml": 'tokenizer = "o200k_base"\n' + "".join(budgets)}


def words(count):
    return " ".join(["word"] * count) + "\n"


def rule(glob, count):
    return f'---\npaths: ["{glob}"]\n---\n{words(count)}'


def verdicts(root, *flags):
    return run("check", "--json", *flags, cwd=root).json["budgets"]


def statuses(root, *flags):
    return {verdict["path"]: verdict["status"] for verdict in verdicts(root, *flags)}
