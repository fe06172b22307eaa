"""Each module here holds a rule of `advise`, or a few that share their work.

To add a rule, write it here and list it in `run_rules`.
"""
