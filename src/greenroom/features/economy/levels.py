"""Levels and titles, which follow from lifetime XP alone."""

from dataclasses import dataclass

TITLES = {
    1: "🌱 Digital Seedling",
    5: "🔰 Apprentice Node",
    10: "⚡ Active Circuit",
    15: "🎯 Precision Operator",
    20: "🌟 Rising Network",
    25: "💫 Quantum Harmonizer",
    30: "🔮 Spectral Architect",
    40: "👑 Algorithmic Sovereign",
    50: "🌌 Digital Omniscient",
    60: "⚛️ Quantum Transcendent",
    75: "🎭 Reality Compiler",
    90: "🌠 Cosmic Synthesizer",
    100: "🔥 Singularity Embodied",
}


def cost_of_leaving(level: int) -> int:
    """floor(100 * 1.5^(level - 1)), in integers because floats lose digits at high levels."""
    return int(100 * 3 ** (level - 1)) >> (level - 1)


@dataclass(frozen=True)
class Level:
    number: int
    progress: int
    """XP earned within this level."""

    @classmethod
    def at(cls, lifetime: int) -> "Level":
        number = 1
        while lifetime >= (cost := cost_of_leaving(number)):
            number, lifetime = number + 1, lifetime - cost
        return cls(number, lifetime)

    @property
    def needed(self) -> int:
        return cost_of_leaving(self.number)

    @property
    def title(self) -> str:
        return TITLES[max(start for start in TITLES if start <= self.number)]
