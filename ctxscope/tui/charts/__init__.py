"""This package draws charts as lines of text, in the theme's colours."""
