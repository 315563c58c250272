"""From a table to a `RunResult`: by fitting models, or from predictions made elsewhere."""
