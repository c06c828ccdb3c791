pytest_plugins = ["cot_ablation.plugin"]
