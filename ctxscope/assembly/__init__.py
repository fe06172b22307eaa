"""This package opens what a reference names, and turns its segments into documents."""
