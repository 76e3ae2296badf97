"""From paths, settings files and flags to the files to check and the rules for each."""
