"""What a table means: its columns, its models and their values."""
