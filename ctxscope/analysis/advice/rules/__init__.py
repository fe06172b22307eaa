"""Each module here holds a rule of `advise`, or a few that share their work. `run` lists them."""
