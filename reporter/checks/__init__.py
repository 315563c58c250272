"""One file for each trap that makes a score untrue. `catalogue` lists them in running order."""
