"""Each renderer here lays out a report's blocks for one medium."""
