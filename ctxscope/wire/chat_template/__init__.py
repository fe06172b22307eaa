"""This package renders a document with an open model's chat template."""
