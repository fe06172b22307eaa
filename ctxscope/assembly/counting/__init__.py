"""Three stages turn a log's steps into a document.

1. `replay` applies each step since the last compaction, which gives the turn's messages.
2. `count` measures those messages, and places the reported tokens that they do not explain.
3. `layout` makes a part of each segment, with its position in the document.

`turn_cursor` runs the same stages over many turns, and pays only for what each turn changed.
"""
