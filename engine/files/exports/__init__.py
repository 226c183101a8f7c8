"""Parameters and scored rows, in forms that other programs read."""
