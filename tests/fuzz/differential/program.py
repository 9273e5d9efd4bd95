"""Everything that one seed decides: the shaders, their job, and the ways in which they are compiled."""

from random import Random
from typing import Any

from .compute import build_dispatch
from .expressions import Expressions
from .graphics import build_draw
from .resources import Resources
from .shader import Shader
from .tree import FLOAT, INT, UINT, Type

STAGES = ("compute", "vertex", "fragment")
WIDE_TYPES = [Type(kind, bits) for kind in ("uint", "int") for bits in (8, 16, 64)] + 2 * [
    Type("float", 16, 1, 5, 2), Type("float", 64, 1, 24, 12)]


def choose_types(random: Random, wide: bool) -> list[Type]:
    scalars = [UINT] + random.choice([[UINT], [UINT, INT], [INT, FLOAT], [FLOAT, FLOAT, FLOAT]])
    if wide:
        scalars = scalars[:random.randint(1, 3)] + 2 * random.sample(WIDE_TYPES, random.randint(1, 3))
    return scalars + [random.choice(scalars).of_width(random.choice([2, 2, 3, 4])) for _ in range(random.randrange(3))]


class Program:
    def __init__(self, seed: int, wide: bool) -> None:
        self.seed, self.subject = seed, STAGES[seed % len(STAGES)]
        random = Random(seed)
        self.environment = random.choice(["vulkan1.1", "vulkan1.3"])
        self.optimised = random.random() < 0.2  # by spirv-opt, which leaves phis in place of variables

        memory, expressions = Resources(random), Expressions(random, choose_types(random, wide), wide)
        budget = random.choice([4, 6, 7, 8, 12, 20])
        self.shaders = [Shader(stage, expressions, memory, budget if stage == self.subject else 1, wide)
                        for stage in (STAGES[:1] if self.subject == "compute" else STAGES[1:])]
        self.target_types: list[Type] = []
        if self.subject == "compute":
            self.work = build_dispatch(*self.shaders)
        else:
            vertex, fragment = self.shaders
            self.work, self.target_types = build_draw(vertex, fragment, self.subject)
        self.memory = memory

    def job(self, modules: list[bytes]) -> dict[str, Any]:
        stages = {shader.stage: {"spirv": module, "entry": "main", "spec": shader.specs}
                  for shader, module in zip(self.shaders, modules)}
        return {**stages, **self.work, "resources": self.memory.listed, "push": self.memory.push}

    def configurations(self, optimisations: list[str]) -> list[list[str]]:
        """Flags of shaderd-sim: every optimisation, none, and a mixture, in both wave sizes and linked and apart."""
        random = Random(-self.seed)
        waves = random.sample(["32", "64"], 2) + [random.choice(["32", "64"])]
        disabled: list[list[str]] = [[], ["all"], random.sample(optimisations, random.choice([0, 0, 1, 3]))]
        configurations = [["--wave", wave] + [f"--disable={name}" for name in names]
                          for wave, names in zip(waves, disabled)]
        for flags, probability in zip(configurations, [0, 0.2, 0.7]):
            if random.random() < probability:
                flags += [f"--max-vgprs={random.choice([1, 12, 16])}", f"--max-sgprs={random.choice([1, 24, 32])}"]
        random.choice(configurations[1:]).append("--apart")
        if self.subject != "compute" and random.random() < 0.3:
            random.choice(configurations).append("--dynamic")
        return configurations
