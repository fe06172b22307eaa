import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from pathlib import Path

import pytest

from fixtures.claude_log import ClaudeLog, tool, usage
from tests.budgets.projects import budget, config, verdicts, words
from tests.support.repositories import committed, write
from tests.support.running import run

SERVER = str(Path(__file__).parents[1] / "support" / "mcp_server.py")
needs_sdk = pytest.mark.skipif(not find_spec("mcp"), reason="needs the extra `mcp`")


def servers(**modes):
    entries = {
        name: {"command": sys.executable, "args": [SERVER, mode], "env": {"KEY": "hunter2"}}
        for name, mode in modes.items()
    }
    return json.dumps({"mcpServers": entries})


def project(folder, top="", **modes):
    limits = top + config(budget("startup", max=5000))["ctxscope.toml"]
    files = {"CLAUDE.md": words(50), ".mcp.json": servers(**modes), "ctxscope.toml": limits}
    return committed(folder / "repo", files)


def by_name(ran):
    return {server["name"]: server for server in ran.json["servers"]}


@pytest.mark.parametrize("command", ["mcp", "check", "show .", "advise .", "history"])
def test_nothing_is_started_unless_asked(tmp_path, command):
    root = project(tmp_path, db="1")
    assert run(*command.split(), cwd=root).code == 0
    assert not (root / "started").exists()


@needs_sdk
def test_run_shows_the_command_and_counts_as_each_agent_sends(tmp_path):
    root = write(project(tmp_path, db="3"), {".gemini/settings.json": servers(db="3")})
    ran = run("mcp", "--run", "--json", cwd=root)
    assert ran.err.replace("'", "").count("mcp_server.py 3") == 1
    claude, gemini = ran.json["servers"]
    assert (claude["tools"], claude["source"]) == (3, "run")
    assert claude["startup"] < 100 < 600 < claude["loaded"]
    assert 600 < gemini["startup"] == gemini["loaded"]


@needs_sdk
@pytest.mark.parametrize("mode", ["hang", "crash", "flood", "endless"])
def test_a_server_that_misbehaves_is_named_and_the_others_are_measured(tmp_path, mode):
    root = project(tmp_path, bad=mode, good="1")
    ran = run("mcp", "--run", "--timeout", 6, "--json", cwd=root)
    bad, good = by_name(ran).values()
    assert (bad["startup"], bool(bad["problem"]), good["tools"]) == (None, True, 1)
    assert "MCP server bad" in ran.json["warnings"][0]
    assert "hunter2" not in ran.out + ran.err


class LongListing(BaseHTTPRequestHandler):
    """This server sends each answer as one event, and its listing is over 1 MiB."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        results = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "test", "version": "1"},
            },
            "tools/list": {"tools": [{"name": "query", "inputSchema": {"type": "object"}}]},
        }
        reply = {"error": {"code": -32601, "message": "unknown"}}
        if result := results.get(request["method"]):
            reply = {"result": result}
        self.send_response(200 if "id" in request else 202)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if "id" in request:
            event = json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply})
            padding = " " * (2 << 20) if request["method"] == "tools/list" else ""
            self.wfile.write(f"data: {event}{padding}\n\n".encode())

    def log_message(self, *_):
        pass


@needs_sdk
def test_a_remote_server_may_send_a_long_listing(tmp_path):
    with HTTPServer(("127.0.0.1", 0), LongListing) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        remote = {"type": "http", "url": f"http://127.0.0.1:{server.server_port}/mcp"}
        root = write(project(tmp_path), {".mcp.json": json.dumps({"mcpServers": {"db": remote}})})
        ran = run("mcp", "--run", "--json", cwd=root, env={"no_proxy": "127.0.0.1"})
        server.shutdown()
    assert (by_name(ran)["db"]["problem"], by_name(ran)["db"]["tools"]) == (None, 1)


@needs_sdk
def test_a_snapshot_counts_only_where_the_config_names_it_and_is_named_when_stale(tmp_path):
    root = project(tmp_path, db="3")
    startup = by_name(run("mcp", "--run", "-o", "mcp.json", "--json", cwd=root))["db"]["startup"]
    saved = (root / "mcp.json").read_text()
    assert (json.loads(saved)["version"], "hunter2" in saved, SERVER in saved) == (1, False, False)
    (without,) = verdicts(root)
    (root / "started").unlink()
    project(tmp_path, 'mcp_snapshot = "mcp.json"\n', db="3")
    assert verdicts(root)[0]["actual"] == without["actual"] + startup
    (root / "mcp.json").write_text(saved, "utf-8-sig", newline="\r\n")
    assert verdicts(root)[0]["actual"] == without["actual"] + startup
    write(root, {".mcp.json": servers(db="4")})
    assert "is stale in mcp.json" in run("check", cwd=root).prose
    assert not (root / "started").exists()


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({}, "is missing"),
        ({"mcp.json": '{"version": 1, "servers": [{"na'}, "is damaged"),
        ({"mcp.json": '{"version": 1, "servers": [7]}'}, "is damaged"),
        ({"mcp.json": '{"version": 2}'}, "needs a newer ctxscope"),
    ],
)
def test_a_snapshot_that_cannot_be_read_stops_the_check(tmp_path, files, said):
    root = write(project(tmp_path, 'mcp_snapshot = "mcp.json"\n', db="1"), files)
    ran = run("check", cwd=root)
    assert (ran.code, f"mcp.json {said}" in ran.err) == (2, True)


def test_an_unmeasured_server_can_fail_a_check_and_its_command_is_never_shown(tmp_path):
    ran = run("check", cwd=project(tmp_path, 'fail_on = ["unmeasured-server"]\n', db="1"))
    assert (ran.code, "the MCP server db is not measured" in ran.prose) == (1, True)
    assert "mcp_server" not in ran.out + ran.err


def test_a_log_gives_a_figure_that_check_never_reads(tmp_path, home):
    root = project(tmp_path, db="1")
    before = verdicts(root, ".")
    log = ClaudeLog(cwd=str(root))
    log.prompt_snapshot(["Help."], [tool("mcp__db__query", "word " * 300)])
    log.prompt("Hello.")
    log.reply("Hello.", usage=usage(5000))
    log.install(home)
    server = by_name(run("mcp", "--json", cwd=root))["db"]
    assert (server["source"], server["startup"] > 300) == ("log", True)
    assert verdicts(root, ".") == before


def test_a_plugin_is_counted_from_its_files_where_the_config_asks(tmp_path):
    settings = {
        "enabledPlugins": {"kit@team": True},
        "extraKnownMarketplaces": {"team": {"source": {"source": "directory", "path": "./t"}}},
    }
    plugin = {
        ".claude/settings.json": json.dumps(settings),
        "t/.claude-plugin/marketplace.json": '{"plugins": [{"name": "kit", "source": "./kit"}]}',
        "t/kit/skills/ship/SKILL.md": f"---\ndescription: {words(100)}---\nShip it.\n",
    }
    root = write(project(tmp_path), plugin)
    (without,) = verdicts(root)
    assert "the plugin kit@team is not measured" in run("check", cwd=root).prose
    project(tmp_path, "plugins = true\n")
    assert 100 < verdicts(root)[0]["actual"] - without["actual"] < 120
