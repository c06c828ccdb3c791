"""Talking to models: requests, cassettes and recording."""
