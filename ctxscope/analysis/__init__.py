"""Pure functions from documents and sessions to frozen results."""
