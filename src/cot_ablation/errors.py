"""The errors that users see as one plain message, without a traceback."""


class StudyError(Exception):
    """Something in the study is wrong. The message names the place and the cause."""


class NotFetchedError(StudyError):
    """A triple needs the paper's release, which has not been downloaded."""

    def __init__(self) -> None:
        super().__init__("the paper's cells need its release: run `cot-ablation fetch`")
