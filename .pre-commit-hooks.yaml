- id: ctxscope
  name: ctxscope check
  description: Hold the context that the repository gives coding agents to token budgets.
  entry: ctxscope check
  language: python
  pass_filenames: false
  # Any file can matter: as an import, or by matching a rule's glob.
  always_run: true
