"""Getting reports to people: mail, cron, and the records that keep both honest."""
