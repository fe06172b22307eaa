"""A tab fills the main screen under the timeline. It is given each turn with `show`."""
