"""Small tools that know nothing of models: text, arrays, threads, progress and writing."""
