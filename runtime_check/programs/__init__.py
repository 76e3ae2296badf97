"""Compare each program's generated code, judge the difference, and find its cause."""
