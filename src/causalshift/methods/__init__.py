"""Each method wires a code or a test to a search."""
