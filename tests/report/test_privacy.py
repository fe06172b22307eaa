import pytest

from ctxscope.report.privacy import mask, mask_json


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
    "text", ["src/home/page.tsx", "token = next_token()", "task-list-of-the-week", "max_tokens: 5"]
)
def test_ordinary_text_stays(text):
    assert mask(text) == text


def test_a_json_field_named_as_a_secret_is_masked():
    assert mask_json({"password": "abc", "tokens": 3}) == {"password": "[masked]", "tokens": 3}
