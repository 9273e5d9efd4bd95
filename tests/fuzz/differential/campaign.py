"""Tries a range of seeds, and keeps what fails."""

import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .program import Program
from .shrink import shrink
from .tree import Edits
from .trial import Trial, difference, newer_mesa, run, run_on_lavapipe, run_on_simulator, translate

NO_REFERENCE = "no reference: "


class Fault(NamedTuple):
    flags: list[str]  # of shaderd-sim
    cause: str

    def kind(self) -> str:
        """What must stay the same while the program shrinks."""
        last = self.cause.rpartition(": ")[2]
        return "wrong value" if self.cause.startswith("wrong value") else re.sub(r"0x\w+|[^a-z]", "", last)


Attempt = tuple[Trial, list[list[str]]]  # with the flags of each configuration


@dataclass(frozen=True)
class Campaign:
    build: Path
    findings: Path
    target: str
    wide: bool
    shrinks: bool
    checks_generator: bool  # compares lavapipe with itself after spirv-opt, and leaves our compiler out

    def optimisations(self) -> list[str]:
        usage = subprocess.run([self.build / "shaderd-sim", "--help"], capture_output=True, text=True, check=True)
        return usage.stdout.split("Optimisations:")[1].split()

    def our_fault(self, trial: Trial, configurations: list[list[str]]) -> Fault | None:
        for flags in configurations:
            if cause := difference(trial, run_on_simulator(self.build, trial, flags)):
                return Fault(flags, cause)
        return None

    def generator_faults(self, trials: list[Trial], mesa: Path | None) -> list[Fault | None]:
        twins = [Trial(trial.program, trial.file("optimised"), trial.edits) for trial in trials]
        translate(twins, True)
        run_on_lavapipe(self.build, twins, mesa)
        causes = (invalidity(trial) or difference(trial, twin.reference) for trial, twin in zip(trials, twins))
        return [Fault([], cause) if cause else None for cause in causes]

    def judge(self, attempts: list[Attempt], mesa: Path | None) -> dict[Trial, Fault]:
        trials = [trial for trial, _ in attempts]
        translate(trials, False if self.checks_generator else None)
        run_on_lavapipe(self.build, trials, mesa)
        faults = {each: Fault([], NO_REFERENCE + each.reference["error"])
                  for each in trials if "error" in each.reference}
        sound = {trial: configurations for trial, configurations in attempts if trial not in faults}
        found = (self.generator_faults(list(sound), mesa) if self.checks_generator else
                 map(self.our_fault, sound, sound.values()))
        return faults | {trial: fault for trial, fault in zip(sound, found) if fault}

    def minimise(self, trial: Trial, fault: Fault) -> Edits:
        def still_fail(variants: list[Edits]) -> list[bool]:
            trials = [Trial(trial.program, trial.file(str(index)), edits) for index, edits in enumerate(variants)]
            found = self.judge([(each, [fault.flags]) for each in trials], newer_mesa())
            return [each in found and found[each].kind() == fault.kind() for each in trials]

        return shrink(trial.program, still_fail)

    def keep(self, trial: Trial, fault: Fault) -> None:
        program = trial.program
        print(f"seed {program.seed} ({program.subject}) {' '.join(fault.flags)}: {fault.cause}", flush=True)
        edits = self.minimise(trial, fault) if self.shrinks and not fault.cause.startswith(NO_REFERENCE) else {}
        kept = Trial(program, self.findings / f"seed-{program.seed}{'-wide' * self.wide}", edits)
        translate([kept])
        print(f"    kept as {kept.stem}.*", flush=True)

    def try_seeds(self, seeds: range) -> Counter[str]:
        """Counts the programs that agree by their stage, and the rest as `failed`. Some also count as `appealed`."""
        optimisations, programs = self.optimisations(), [Program(seed, self.wide) for seed in seeds]
        with tempfile.TemporaryDirectory(prefix="shaderd-fuzz-") as folder:
            attempts = [(Trial(program, Path(folder, str(program.seed))),
                         [[f"--target={self.target}", *flags] for flags in program.configurations(optimisations)])
                        for program in programs]
            faults = first_faults = self.judge(attempts, None)
            # Debian 12's lavapipe has faults of its own, so Mesa 26 has the last word.
            if mesa := newer_mesa():
                faults = self.judge([attempt for attempt in attempts if attempt[0] in faults], mesa)
            for trial, fault in faults.items():
                self.keep(trial, fault)
        counts = Counter("failed" if trial in faults else trial.program.subject for trial, _ in attempts)
        return counts + Counter(appealed=len(first_faults) - len(faults))


def invalidity(trial: Trial) -> str | None:
    verdicts = (run(["spirv-val", "--target-env", trial.program.environment, each]) for each in trial.modules())
    return next((f"spirv-val: {cause}" for valid, cause in verdicts if not valid), None)
