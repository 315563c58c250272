"""Scores, curves and intervals: functions of held-out predictions alone."""
