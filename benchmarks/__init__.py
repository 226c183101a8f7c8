"""Covary timed against its peers. See docs/performance.md."""
