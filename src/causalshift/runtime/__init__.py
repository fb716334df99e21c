"""How work is run: workers, the clock, progress and safe writing."""
