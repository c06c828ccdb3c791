"""The errors that users see as one plain message, without a traceback."""


class StudyError(Exception):
    """Something in the study is wrong. The message names the place and the cause."""


class SkippedError(StudyError):
    """A triple cannot be run, through no fault that should fail it."""


class NotFetchedError(SkippedError):
    """A triple needs the paper's release, which has not been downloaded."""

    def __init__(self) -> None:
        super().__init__("the paper's cells need its release: run `cot-ablation fetch`")


class OutdatedStudyError(StudyError):
    """The study holds files in the formats of an earlier release."""

    def __init__(self, evidence: object) -> None:
        super().__init__(
            f"{evidence} was written by an earlier cot-ablation. Run `cot-ablation upgrade`, "
            "which keeps every recording, pin and edit, and makes no request."
        )
