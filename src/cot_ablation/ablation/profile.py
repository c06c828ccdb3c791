"""What a setting keeps of a rationale, and what it destroys."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Profile:
    """True where an aspect is kept, False where it is destroyed, None where only in part."""

    object_relevance: bool | None = True
    object_coherence: bool = True
    template_relevance: bool = True
    template_coherence: bool = True
    validity: bool = False

    def describe(self) -> dict[str, str]:
        states = {True: "kept", False: "destroyed", None: "partly kept"}
        return {aspect.replace("_", " "): states[state] for aspect, state in asdict(self).items()}
