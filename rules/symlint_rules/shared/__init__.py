"""What a family of rules shares. A rule never imports another rule."""
