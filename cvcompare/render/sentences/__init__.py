"""The answer and the method, in plain words."""
