"""The operators. Each takes a rationale, its exemplar's reading and a source of chance, and gives a rationale."""
