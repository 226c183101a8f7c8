"""Everything that Covary computes. Nothing here knows Qt."""
