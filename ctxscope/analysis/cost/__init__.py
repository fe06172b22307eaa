"""This package says where a bill went, and what would have lowered it."""
