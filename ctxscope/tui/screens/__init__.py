"""This package holds the main screen, the reader, and the dialogs over them."""
