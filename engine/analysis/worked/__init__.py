"""The working behind a posterior and a fit, as formula, substituted numbers and result."""
