- id: leakcheck
  name: leakcheck
  description: Find leaks between the training and test data that the project's configuration lists.
  entry: leakcheck hook
  language: python
  # Splits arrive apart, and git may ignore them, so the staged files say nothing. The hook keeps its own cache.
  pass_filenames: false
  always_run: true
  require_serial: true
