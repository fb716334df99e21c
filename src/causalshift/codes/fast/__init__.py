"""The default code: Gaussian processes in weight space, for the mean and for the spread."""
