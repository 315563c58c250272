"""Cells become numbers, dates, labels and blanks."""
