"""The process that imports torch, from an overlay, and answers the coordinator's requests."""
