"""Problems, from a user's file or from a seeded generator."""
