"""The statistics, the data and the files. It knows no Qt.

Imports within it are relative, because it is `engine` in a checkout and `covary.engine` installed.
"""
