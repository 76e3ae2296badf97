"""Fixes as data: edits, imports, and the applier."""
