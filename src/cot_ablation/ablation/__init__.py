"""From a few-shot prompt to the prompt of every setting."""
