"""What charts and tables are made of. Nothing here knows what they show."""
