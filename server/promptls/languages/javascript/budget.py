"""The bound on evaluation, so that no file can make it hang or overflow the stack."""

from promptls.text.limits import MAX_EVALUATION_DEPTH, MAX_EVALUATION_STEPS

_CHARACTERS_PER_STEP = 64


class Budget:
    __slots__ = ("depth", "has_hit_limit", "steps")

    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.has_hit_limit = False
        self.steps = MAX_EVALUATION_STEPS
        self.depth = MAX_EVALUATION_DEPTH

    def enter(self) -> bool:
        """Takes a step, one level down. If that is allowed, `depth` must be given back after."""
        if self.steps <= 0 or self.depth <= 0:
            self.has_hit_limit = True
            return False
        self.steps -= 1
        self.depth -= 1
        return True

    def spend(self, values: int = 0, characters: int = 0) -> None:
        """Charges for the parts of a large value before they are made."""
        self.steps -= values + characters // _CHARACTERS_PER_STEP
        if self.steps < 0:
            self.has_hit_limit = True
            raise Exhausted

    @property
    def reason(self) -> str:
        if self.steps <= 0:
            return f"working it out takes more than {MAX_EVALUATION_STEPS:,} steps"
        return f"working it out goes more than {MAX_EVALUATION_DEPTH} levels deep"


class Exhausted(Exception):
    pass
