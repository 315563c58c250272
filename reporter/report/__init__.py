"""A `RunResult` as a web page and a PDF. Nothing here fits or scores."""
