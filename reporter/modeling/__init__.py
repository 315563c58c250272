"""Splits, encoders, the models, and what can be learned from them once fitted."""
