"""Densities, moments and Bayes' rule on plain arrays."""
