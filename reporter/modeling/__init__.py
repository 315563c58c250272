"""Splits, preparation, the models, and what can be learned from them once fitted."""
