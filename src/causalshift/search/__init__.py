"""Searches over graphs, given a local score or a test."""
