"""Bytes and DataFrames become a grid of cells, one module for each format."""
