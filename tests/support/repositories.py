"""Small git repositories to assemble."""

import shutil
import subprocess
import sys

import pytest


def git(folder, *args):
    if sys.platform == "win32" and not shutil.which("git"):
        pytest.skip("needs Git for Windows")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *args], cwd=folder, check=True, capture_output=True)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def committed(root, files):
    """Write the files and commit everything, in a repository that is made if need be."""
    root.mkdir(parents=True, exist_ok=True)
    write(root, files)
    git(root, "init", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", "Change")
    return root
