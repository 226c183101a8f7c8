"""The canvas, the charts and their handles."""
