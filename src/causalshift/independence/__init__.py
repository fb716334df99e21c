"""Tests of conditional independence and of invariance across contexts."""
