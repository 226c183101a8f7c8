"""The parts of a report that need Qt: its figures, and its pages as PDF."""
