"""This package measures MCP servers: from a snapshot or a log, or by running them when asked."""
