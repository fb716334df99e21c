"""Description lengths of a mechanism, in bits."""
