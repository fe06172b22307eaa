"""Cursor: a repo view from its rule files, as its documentation describes them."""
