"""The refusals that a line in `datasets.toml` lifts, and how such a line is written."""

import json

from cot_ablation.core.errors import StudyError


class NoAnswerError(StudyError):
    """A row's answer is missing, or not of the task's kind. `skip_unanswerable` leaves such a row out."""

    def __init__(self, message: str, advice: str = "") -> None:
        super().__init__(message)
        self.advice = advice


class SilentLossError(StudyError):
    """Questions would be sent incomplete. With `key` set to `value`, they are sent so all the same."""

    def __init__(self, message: str, loss: str, key: str, value: object) -> None:
        super().__init__(message)
        self.loss, self.key, self.value = loss, key, value


def line(key: str, value: object) -> str:
    """To end a sentence with: on a line of its own, so that it can be copied."""
    return f"\n    {key} = {_toml(value)}\n"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(inner)}" for key, inner in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
