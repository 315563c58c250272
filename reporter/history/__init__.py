"""Run folders, and the migrations that open older ones."""
