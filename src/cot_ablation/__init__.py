"""Find out what in a chain-of-thought prompt a model really depends on.

A study's own files import these names alone, and load the plugin as `cot_ablation.plugin`.
"""

from cot_ablation.core.errors import StudyError
from cot_ablation.core.results import Cell, Triple

__all__ = ["Cell", "StudyError", "Triple"]
