"""DAGs, equivalence classes, prior knowledge and graph files."""
