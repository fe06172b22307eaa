"""Runs a command, then adds its seconds and peak MiB to standard error as a last line.

A child's peak memory starts at its parent's, so the parent has to be a process this small.
"""

import os
import sys
import time

began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
seconds = time.perf_counter() - began
units_in_a_mebibyte = 2**20 if sys.platform == "darwin" else 2**10
print(f"\n{seconds} {usage.ru_maxrss / units_in_a_mebibyte}", file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
