import json

import pytest

from tests.support.running import run

ASKED = {"role": "user", "content": "Hello."}
LINK = {"uuid": "a", "parentUuid": None, "sessionId": "s"}


@pytest.mark.parametrize(
    ("records", "name"),
    [
        ([{**LINK, "type": "user", "message": {"role": "user", "parts": []}}], "Qwen Code"),
        ([{**LINK, "type": "system"}, {**LINK, "type": "user", "message": {"parts": []}}], "Qwen"),
        ([{"projectHash": "ab", "sessionId": "s", "messages": [{"type": "qwen"}]}], "Qwen Code"),
        ([{**LINK, "type": "user", "content": "Hello."}], "another agent"),
        ([{"version": 1, "messages": [ASKED, {"role": "assistant", "metrics": {}}]}], "Cline"),
        ([{"system_prompt": "Be brief.", "messages": [ASKED]}], "Cline"),
        ([{"messages": [ASKED], "model_parameters": {"tools": []}}], "tracing tool"),
    ],
)
def test_a_log_that_only_resembles_a_known_one_is_refused_by_name(tmp_path, records, name):
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
    ran = run("show", tmp_path / "log.jsonl")
    assert ran.code == 2 and name in ran.err
