"""What has moved between two sets of rows, or between runs, by more than noise."""
