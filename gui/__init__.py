"""The window. It draws what the engine derives, and turns gestures into edits."""
