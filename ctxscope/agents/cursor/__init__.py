"""This package predicts Cursor's context from its rule files, as its documentation describes."""
