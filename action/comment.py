"""This module keeps one comment on a pull request up to date."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

_PAGE = 100
_LONGEST = 65_536
_CUT = "\n\nThe job's summary has the rest.\n"
_TIMEOUT = 30


class PullRequest(NamedTuple):
    repository_url: str
    number: int
    token: str

    def call(self, method: str, url: str, body: str | None = None) -> Any:
        data = None if body is None else json.dumps({"body": body}).encode()
        headers = {"Accept": "application/vnd.github+json", "Content-Type": "application/json"}
        request = Request(url, data, headers, method=method)
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        with urlopen(request, timeout=_TIMEOUT) as response:
            return json.load(response)

    @property
    def comments_url(self) -> str:
        return f"{self.repository_url}/issues/{self.number}/comments"


def update_comment(pull: PullRequest, marker: str, report: str, *, may_add: bool) -> None:
    body = f"{marker}\n{report}"
    if len(body) > _LONGEST:
        body = body[: _LONGEST - len(_CUT)].rpartition("\n")[0] + _CUT
    marked = (comment for comment in _comments(pull) if comment["body"].startswith(marker))
    own = next((comment for comment in marked if _is_own(pull, comment)), None)
    if own and own["body"].strip() != body.strip():
        pull.call("PATCH", f"{pull.repository_url}/issues/comments/{own['id']}", body)
    elif not own and may_add:
        pull.call("POST", pull.comments_url, body)


def _comments(pull: PullRequest) -> Iterator[dict[str, Any]]:
    for page in count(1):
        comments = pull.call("GET", f"{pull.comments_url}?per_page={_PAGE}&page={page}")
        yield from comments
        if len(comments) < _PAGE:
            return


def _is_own(pull: PullRequest, comment: dict[str, Any]) -> bool:
    """Anyone can write the marker. Only a person's token can ask whose it is."""
    author = comment.get("user") or {}
    if author.get("type") == "Bot":
        return True
    try:
        user = pull.call("GET", f"{pull.repository_url.rpartition('/repos/')[0]}/user")
    except OSError:
        return False
    return bool(user["login"] == author.get("login"))
