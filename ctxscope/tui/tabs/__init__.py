"""What fills the main screen under the timeline. A tab is shown each turn with `show`."""
