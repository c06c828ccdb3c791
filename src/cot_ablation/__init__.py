"""Find out what in a chain-of-thought prompt a model really depends on."""
