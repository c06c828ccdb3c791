"""What a setting keeps of a rationale, and what it destroys."""

from dataclasses import asdict, dataclass
from typing import Literal

State = Literal["kept", "destroyed", "partly kept", "unknown"]


@dataclass(frozen=True)
class Profile:
    object_relevance: State = "kept"
    object_coherence: State = "kept"
    template_relevance: State = "kept"
    template_coherence: State = "kept"
    validity: State = "destroyed"

    def describe(self) -> dict[str, State]:
        return {aspect.replace("_", " "): state for aspect, state in asdict(self).items()}
