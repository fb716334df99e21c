"""Problems with a known graph and known changes."""
