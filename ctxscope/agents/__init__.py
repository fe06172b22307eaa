"""One package for each coding agent, behind one protocol."""
