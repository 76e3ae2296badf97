"""Runs rules over files. It never writes a checked file."""
