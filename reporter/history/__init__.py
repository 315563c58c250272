"""Run folders, and what changed between runs."""
