"""This package predicts what a new session of opencode 2 sends."""
