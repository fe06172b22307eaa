"""Budgets: their config, what each measures, and the verdicts."""
