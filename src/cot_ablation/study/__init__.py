"""A study's folders: its configuration, its items and prompts, and what each triple asks of its model."""
