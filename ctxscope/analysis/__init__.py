"""An analysis reads a document or a session, and returns a frozen result."""
