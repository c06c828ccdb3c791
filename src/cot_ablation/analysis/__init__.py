"""Everything that is concluded from scores. It is all in closed form, so no result depends on a random draw."""
