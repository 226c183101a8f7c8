"""The panels and tabs around the canvas."""
