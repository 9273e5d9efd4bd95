"""Breaks each guard of the optimiser's five systems in turn, and reports those that no test notices.

It builds the suites once, from a copy of the source in which every guard has a switch. A first run of each test notes
which mutants would have changed a value in it. A mutant then meets just those tests, the likeliest and quickest first,
until one fails. The run fails if fewer than 95% of all die. Survivors that equivalent.txt explains are only counted.
"""
import argparse
import os
import random
import re
import resource
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from guards import Mutant, rewrite

ROOT = Path(__file__).resolve().parents[2]
GOAL = 0.95
MOST_MUTANTS = 1 << 14  # as in mutant.h
LONGEST_WAIT = 300

KNOWN, UNDEF, MASKS = 'known bits', 'undef and poison', 'demanded bits and mask folds'
TABLES, QUADS = 'table selection', 'whole quad mode'
ALL = r'\w+'

# For each file of codegen/, the functions that belong to a system.
GUARDED = {
    'analysis/known_bits.c': {ALL: KNOWN},
    'analysis/facts.c': {'phi_facts': UNDEF, ALL: KNOWN},
    'ir/induction.c': {ALL: KNOWN},
    'ir/build.c': {'evaluate|changes_nothing': UNDEF},
    'ir/regions.c': {'common_value': UNDEF},
    'fold/select.c': {'select_as_logic|fold_select': UNDEF, ALL: MASKS},
    'analysis/demanded_bits.c': {ALL: MASKS},
    'analysis/narrow_loads.c': {ALL: MASKS},
    'fold/compare.c': {ALL: MASKS},
    'fold/fold.h': {ALL: MASKS},
    'fold/integer.c': {ALL: MASKS},
    'fold/masks.c': {ALL: MASKS},
    'fold/shifts.c': {ALL: MASKS},
    'select/conditions.c': {ALL: TABLES},
    'select/match.c': {ALL: TABLES},
    'select/parts.c': {ALL: TABLES},
    'select/patterns.h': {ALL: TABLES},
    'select/patterns_scalar.c': {ALL: TABLES},
    'select/patterns_vector.c': {ALL: TABLES},
    'select/wide.c': {r'match_\w+|has_default_mode': TABLES},
    'select/memory.c': {'fit_offset|buffer_offset|global_sources': TABLES},
    'spirv/pointers.c': {'without_constant|buffer_offset|far_address': TABLES},
    'machine/wqm.c': {ALL: QUADS},
}

# The suites of each program that bear on them.
SUITES = {
    'codegen': r'(?!allocation|arena|hazards|instructions|validators)\w+',
    'graphics': 'quads',
    'shaders': 'optimiser|addresses|flow|memory|subgroups',
}
TOOLS = ('glslangValidator', 'spirv-as', 'spirv-opt', 'spirv-val', 'llvm-mc-22')


@dataclass
class Test:
    program: Path
    name: str
    seconds: float = 0
    differences: bytes = b''
    kills: Counter[str] = field(default_factory=Counter)  # by function, and its suite's by file

    def suite(self) -> str:
        return self.name.partition('/')[0]


def copy_source(copy: Path) -> list[Mutant]:
    """Writes only what has changed, so that a second build is short."""
    mutants: list[Mutant] = []
    paths = [path for top in ROOT.iterdir() if not top.name.startswith(('.', 'build')) and top not in copy.parents
             for path in (top, *top.rglob('*')) if path.is_file()]
    files = {copy / path.relative_to(ROOT): path.read_bytes() for path in paths}
    files[copy / 'codegen/mutant.c'] = (ROOT / 'tests/mutation/mutant.c').read_bytes()
    for file, systems in GUARDED.items():
        path = copy / 'codegen' / file
        files[path] = rewrite(files[path].decode(), file, systems, mutants).encode()

    for path in copy.rglob('*'):
        if path.is_file() and path not in files:
            path.unlink()
    for path, content in files.items():
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    return mutants


def build(copy: Path, folder: Path, jobs: int) -> None:
    for command in (['-S', str(copy), '-B', str(folder), '-DSHADERD_TUNE=OFF',
                     '-DCMAKE_C_FLAGS_RELEASE=-O1 -w -ftrivial-auto-var-init=zero'],
                    ['--build', str(folder), '-j', str(jobs), '--target', *(f'test-{name}' for name in SUITES)]):
        done = subprocess.run(['cmake', *command], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f'{done.stderr}mutate: the build failed')


def remember_tools(work: Path) -> None:
    """Most of a test's time goes to making the same modules again."""
    tools, results = work / 'tools', work / 'remembered'
    for folder in tools, results:
        folder.mkdir(exist_ok=True)
    for tool in TOOLS:
        (tools / tool).unlink(missing_ok=True)
        (tools / tool).symlink_to(ROOT / 'tests/mutation/remember')
    os.environ.update(REMEMBERED=str(results), TOOLS_PATH=os.environ['PATH'], PATH=f'{tools}:{os.environ["PATH"]}')


def list_tests(folder: Path) -> list[Test]:
    tests = []
    for name, suites in SUITES.items():
        program, suite = folder / f'test-{name}', ''
        for line in subprocess.check_output([program, '--list'], text=True).splitlines():
            if heading := re.match(r'(\w+):', line):
                suite = heading[1]
            elif re.fullmatch(suites, suite):
                tests.append(Test(program, f'{suite}/{line.split()[1]}'))
    return tests


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def passes(test: Test, seconds: int, **variables: str) -> bool:
    """The limit is on processor time, so that a busy machine kills no mutant."""
    def set_limits() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with subprocess.Popen([test.program, '--filter', test.name], env=os.environ | variables, preexec_fn=set_limits,
                          stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True) as child:
        try:
            return child.wait(LONGEST_WAIT) == 0
        finally:
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)


def survey(test: Test, notes: Path) -> None:
    notes.write_bytes(bytes(MOST_MUTANTS))
    start = children_seconds()
    if not passes(test, LONGEST_WAIT, SHADERD_DIFFERENCES=str(notes)):
        sys.exit(f'mutate: {test.program} --filter {test.name} fails without a mutant')
    test.seconds, test.differences = children_seconds() - start, notes.read_bytes()


def judge(mutant: Mutant, tests: list[Test], budget: float) -> str:
    """Returns why it survives, or nothing if it dies."""
    reached = [test for test in tests if test.differences[mutant.number]]
    reached.sort(key=lambda test: test.seconds / (1 + 20 * test.kills[mutant.function] + test.kills[mutant.file]))
    start = children_seconds()
    for count, test in enumerate(reached):
        if children_seconds() - start > budget:
            return f'passes {count} of {len(reached)} tests'
        if not passes(test, 2 + int(5 * test.seconds), SHADERD_MUTANT=str(mutant.number)):
            test.kills[mutant.function] += 1
            for other in tests:
                other.kills[mutant.file] += other.suite() == test.suite()
            return ''
    return f'passes {len(reached)} tests' if reached else 'changes no value'


def label(mutant: Mutant) -> str:
    return f'{mutant.function}: {mutant.change}'


def report(mutants: list[Mutant], survivors: list[Mutant], equivalent: set[str]) -> float:
    print(f'\n{"":30}{"mutants":>9}{"die":>6}{"equivalent":>12}{"others":>8}')
    for system in [*dict.fromkeys(mutant.system for mutant in mutants), 'all']:
        count = sum(system in ('all', mutant.system) for mutant in mutants)
        alive = [label(mutant) in equivalent for mutant in survivors if system in ('all', mutant.system)]
        print(f'{system:30}{count:9}{count - len(alive):6}{sum(alive):12}{len(alive) - sum(alive):8}')
    dead = count - len(alive)
    share = dead / (count - sum(alive)) if count > sum(alive) else 1
    print(f'{dead / count:.1%} of all die, and {share:.1%} of those that are not equivalent.')
    return dead / count


def main() -> int:
    parser = argparse.ArgumentParser(prog='./dev mutate', description=__doc__)
    parser.add_argument('--work', type=Path, default=ROOT / 'build-mutation', help='for the copy and its build')
    parser.add_argument('--jobs', type=int, default=os.cpu_count(), help='for the build')
    parser.add_argument('--only', metavar='PATTERN', default='', help='mutants with it in "system file:line function"')
    parser.add_argument('--again', action='store_true', help='the survivors of the last run')
    parser.add_argument('--sample', type=int, metavar='COUNT', help='a seeded sample of them')
    parser.add_argument('--budget', type=float, default=10, metavar='SECONDS', help='after which a mutant has survived')
    options = parser.parse_args()

    work = options.work.resolve()
    mutants = copy_source(work / 'source')
    if len(mutants) > MOST_MUTANTS:
        sys.exit('mutate: there are more mutants than MOST_MUTANTS')
    mutants = [m for m in mutants if re.search(options.only, f'{m.system} {m.file}:{m.line} {m.function}')]
    record = work / 'survivors.txt'
    if options.again:
        earlier = record.read_text().splitlines() if record.exists() else []
        mutants = [mutant for mutant in mutants if label(mutant) in earlier]
    if options.sample:
        mutants = sorted(random.Random(1).sample(mutants, min(options.sample, len(mutants))), key=lambda m: m.number)
    if not mutants:
        sys.exit('mutate: no mutant was chosen')

    build(work / 'source', work / 'build', options.jobs)
    remember_tools(work)
    tests, start = list_tests(work / 'build'), children_seconds()
    for test in tests:
        survey(test, work / 'differences')
    print(f'{len(mutants)} mutants, {len(tests)} tests. These survive without an explanation:', flush=True)

    equivalent = set((ROOT / 'tests/mutation/equivalent.txt').read_text().splitlines())
    survivors = []
    for mutant in mutants:
        is_explained = label(mutant) in equivalent
        if reason := judge(mutant, tests, options.budget / (20 if is_explained else 1)):
            survivors.append(mutant)
            if not is_explained:
                print(f'{mutant.file}:{mutant.line} {label(mutant)}  ({reason})', flush=True)
    record.write_text(''.join(f'{label(mutant)}\n' for mutant in survivors))
    print(f'The tests took {children_seconds() - start:.0f} s of processor time.')
    return report(mutants, survivors, equivalent) < GOAL


if __name__ == '__main__':
    sys.exit(main())
