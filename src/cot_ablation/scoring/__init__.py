"""Scoring a reply against a problem, by the paper's rules or by robust ones."""
