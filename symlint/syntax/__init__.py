"""What one file says by itself: its outline, its scopes and their flow graphs."""
