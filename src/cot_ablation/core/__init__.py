"""Plain data, errors and file handling, which every other package shares."""
