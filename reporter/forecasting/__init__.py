"""What comes next, going by the past alone."""
