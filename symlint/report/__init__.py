"""Output formats. Each is a pure function from a Result and a View to text."""
