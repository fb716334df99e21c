"""Searches for the partition of contexts, given the cost of a group."""
