"""The kept model, its file, and the upgrades that open older files."""
