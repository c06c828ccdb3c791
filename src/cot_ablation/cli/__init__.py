"""The `cot-ablation` command."""
