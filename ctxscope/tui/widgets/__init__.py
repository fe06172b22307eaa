"""Widgets. Each draws only its visible lines, from frozen values."""
