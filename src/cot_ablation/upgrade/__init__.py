"""Bringing a study that release 0.1.0 wrote up to date. Every step can be interrupted, and run again."""
