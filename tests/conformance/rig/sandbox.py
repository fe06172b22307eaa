"""New network, mount and PID namespaces, in which a client reaches nothing but the mock."""

import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

# The recording's folder appears here, so that logs hold the same paths on every machine.
ROOT = Path("/mnt")
HOME = ROOT / "home"
REPO = ROOT / "code/repo"
CLIENT = ROOT / "bin/client"
ENVIRONMENT = {
    "HOME": str(HOME),
    "PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
    "SHELL": "/bin/bash",
    "TERM": "xterm-256color",
    "LANG": "C.UTF-8",
}
_PROGRAMS = ("unshare", "mount", "ip", "git", "tmux", "python3")
_CHECKOUT = Path(__file__).parents[3]


def obstacle() -> str | None:
    """Why this machine cannot make a sandbox, if it cannot."""
    if missing := [name for name in _PROGRAMS if not shutil.which(name, path=ENVIRONMENT["PATH"])]:
        return (
            f"the sandbox needs Linux with {', '.join(missing)} "
            "(on Debian: apt-get install util-linux mount iproute2 git tmux python3)"
        )
    trial = _unshare("true")
    return f"namespaces are not allowed here: {trial.stderr.strip()}" if trial.returncode else None


def run_module(module: str, *arguments: Path) -> subprocess.CompletedProcess[str]:
    """Run a module as the first process of new namespaces. All that it starts ends with it."""
    return _unshare(sys.executable, "-B", "-m", module, *map(str, arguments))


def enter(client: Path, out: Path, hidden: Iterable[Path]) -> None:
    """Finish the isolation from inside, covering the folders in which a host keeps policy."""
    if os.getpid() != 1:
        sys.exit("refusing to mount outside a new namespace")
    for folder in (CLIENT.parent, HOME, REPO):
        (out / folder.relative_to(ROOT)).mkdir(parents=True)
    mounted_client = out / CLIENT.relative_to(ROOT)
    mounted_client.touch()
    _run("ip", "link", "set", "lo", "up")
    _run("mount", "--bind", client, mounted_client)
    _run("mount", "--rbind", out, ROOT)
    for folder in filter(Path.exists, (Path("/tmp"), *hidden)):
        _run("mount", "-t", "tmpfs", "tmpfs", folder)
    os.chdir(ROOT)


def bring(folder: Path, out: Path, name: str) -> Path:
    """Before `enter`: make a folder that a client needs appear inside. Gives its path there."""
    if os.getpid() != 1:
        sys.exit("refusing to mount outside a new namespace")
    (out / name).mkdir(parents=True)
    _run("mount", "--bind", folder, out / name)
    return ROOT / name


def bring_ctxscope(out: Path) -> None:
    """Before `enter`: install this checkout's ctxscope as /mnt/tools/ctxscope."""
    packages = Path(sysconfig.get_path("purelib"))
    folders = f"{bring(_CHECKOUT, out, 'checkout')}:{bring(packages, out, 'packages')}"
    (out / "tools").mkdir()
    python = Path(sys.executable).resolve()
    script = f'#!/bin/sh\nPYTHONPATH={folders} exec "{python}" -B -m ctxscope "$@"\n'
    (out / "tools/ctxscope").write_text(script)
    (out / "tools/ctxscope").chmod(0o755)


def commit_repo() -> None:
    git = ("git", "-C", REPO, "-c", "user.name=Dev", "-c", "user.email=dev@example.invalid")
    for step in ("init -q -b main", "add -A", "commit -q --allow-empty -m initial"):
        _run(*git, *step.split())


def _run(*command: str | Path) -> None:
    subprocess.run(command, env=ENVIRONMENT, check=True)


def _unshare(*command: str) -> subprocess.CompletedProcess[str]:
    flags = ["--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    if os.geteuid():
        flags.append("--map-root-user")
    return subprocess.run(
        ["unshare", *flags, *command],
        cwd=_CHECKOUT,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
