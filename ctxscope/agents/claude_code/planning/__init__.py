"""What a new Claude Code session would send, worked out from the files alone."""
