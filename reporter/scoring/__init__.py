"""The kept model, and the list that it makes of new rows."""
