"""The JSON output has typed fields, a builder for each command, and a published schema."""
