"""This package replays a log's events, to find what each request held."""
