"""The answer, its saved form and its exports."""
