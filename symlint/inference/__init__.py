"""What names refer to, and the types of expressions."""
