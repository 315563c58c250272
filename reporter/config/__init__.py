"""A job's settings. Command options, job files and Python arguments all become `Settings`."""
