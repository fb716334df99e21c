"""What the mechanisms of a chosen graph are like, and how they changed."""
