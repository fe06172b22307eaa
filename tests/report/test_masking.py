import tomllib

import pytest

from ctxscope.report.masking import SHAPES_FILE, mask, mask_json


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("/home/someone/app", "~/app"),
        ("file:///Users/someone/app", "file://~/app"),
        ("/root/app", "~/app"),
        (r"C:\Users\Some One\app", r"~\app"),
        (r"c:\\users\\someone\\app", r"~\\app"),
        ("/mnt/c/Users/someone/app", "~/app"),
        (r"one\n/home/someone", r"one\n~"),
        ("projects/-Users-someone-app/x", "projects/~-app/x"),
        (
            "in -Users-someone-app and /tmp/claude--Users-someone-app",
            "in ~-app and /tmp/claude-~-app",
        ),
        ("postgres://app:sw/or@d@db/x", "postgres://app:[masked]@db/x"),
        ('passphrase: "correct horse battery"', 'passphrase: "[masked]"'),
        ("DB_PASSWORD=sw(ord)fish", "DB_PASSWORD=[masked]"),
        ("password: sw(0rd-fish", "password: [masked]"),
        ("-H 'Cookie: id=abc; theme=dark' x", "-H 'Cookie: [masked]' x"),
        ("ghp_" + "a" * 36, "[masked]"),
        ("DB_PASSWORD=swordfish", "DB_PASSWORD=[masked]"),
        ('"api_key": "swordfish"', '"api_key": "[masked]"'),
        ("postgres://app:swordfish@db/x", "postgres://app:[masked]@db/x"),
        ("Bearer abcdefghijklmnop", "Bearer [masked]"),
        ("a1B2c3D4" * 5, "[masked]"),
        ("-----BEGIN RSA PRIVATE" + " KEY-----\nabc", "[masked]"),
    ],
)
def test_homes_and_keys_are_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "src/home/page.tsx",
        "token = next_token()",
        "task-list-of-the-week",
        "max_tokens: 5",
        "token = sha256(name)",
        "mkdir -p build",
        "mysql -p shop",
        "PWD=/srv/app",
        "http://localhost:3000/@me",
        "deploy --token $TOKEN",
        "my-home-page",
    ],
)
def test_ordinary_text_stays(text):
    assert mask(text) == text


def test_a_json_field_named_as_a_secret_is_masked():
    assert mask_json({"password": "abc", "tokens": 3}) == {"password": "[masked]", "tokens": 3}


@pytest.mark.parametrize(
    "example",
    [e for shape in tomllib.loads(SHAPES_FILE.read_text())["shape"] for e in shape["examples"]],
)
def test_each_shape_masks_its_secret_and_nothing_else(example):
    assert mask(example.replace("%", "swordfish-made-up9")) == example.replace("%", "[masked]")
