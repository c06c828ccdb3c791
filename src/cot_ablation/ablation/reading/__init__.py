"""One general reading of a rationale: its cue, its steps with their objects, and its final answer."""
