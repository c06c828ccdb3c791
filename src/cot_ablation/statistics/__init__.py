"""Paired estimates and tests. They are in closed form, so no result depends on a random draw."""
