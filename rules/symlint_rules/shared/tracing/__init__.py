"""What the rules on `SymInt` share."""
