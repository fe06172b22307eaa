"""This package tells apart what the client joins into one text."""
