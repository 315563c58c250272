"""Honest model reports from a table."""
