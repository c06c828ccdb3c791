"""Recording, replaying and pruning the triples of a study."""
