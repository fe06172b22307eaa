"""Each module here declares one command's flags and help, and calls the code that does the work."""
