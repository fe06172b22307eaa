"""Screens: the main one, the reader, and the dialogs over them."""
