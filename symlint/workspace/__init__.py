"""The files of a run, questions about them, and the record of what a check read."""
