"""Arrays in, numbers out. Nothing here knows of options, metrics or the report."""
