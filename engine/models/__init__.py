"""Fitting: the normal, discriminants, naive Bayes and mixtures."""
