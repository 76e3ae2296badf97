- id: symlint
  name: symlint
  description: Find the silent bugs of sympy-based compilers. With --fix among its args, fix them.
  # A user's `args` replace those given here, so the flag that must stay is part of the entry.
  entry: symlint --force-exclude
  language: python
  types: [python]
  # One process reads each imported module once, and symlint starts its own workers.
  require_serial: true
  # pre-commit hides the output of a hook that passes, and with it the note that torch was not found.
  verbose: true
