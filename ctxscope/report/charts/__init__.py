"""A chart is data. Reports build it once, and the terminal and the TUI both draw it."""
