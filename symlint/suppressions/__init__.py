"""Ignore comments: reading them and adding them."""
