"""Models and projects on disk: formats that every later release must open."""
