"""Shorthand for tests of the checks."""

import reporter


def run(frame, target=None, **options):
    """With the one quickest model."""
    return reporter.run(frame, target, **{"models": "linear", **options})


def finding(result, code):
    return next((finding for finding in result.findings if finding.code == code), None)
