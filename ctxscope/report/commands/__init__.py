"""Each module here words one command's report, as a list of blocks."""
