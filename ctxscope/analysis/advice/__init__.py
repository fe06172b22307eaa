"""Findings: what wastes the window or is amiss in a set-up, with evidence, stakes and fix."""
