"""What can be said about a model: boundaries, errors, validation and working."""
