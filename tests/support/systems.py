"""Marks for tests that only some systems can run."""

import sys

import pytest

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows behaves so")
