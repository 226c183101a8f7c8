"""The page, its edits and history, and the results derived from it."""
