"""Real modules, cut short or with words changed, sent to a real daemon."""

import struct
from collections import Counter
from pathlib import Path
from random import Random

from private_daemon import Answer, private_daemon
from seeds import Pipeline

EXTREMES = [0, 1, 0xffff, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff]
PLAIN_ANSWERS = ("binary", "invalid_request", "invalid_spirv", "unsupported", "limit")


def damaged(random: Random, module: bytes) -> bytes:
    count = len(module) // 4
    if count < 5 or random.random() < 0.15:
        return module[:random.randrange(len(module) + 1) & random.choice([-1, -4])]
    words = bytearray(module)
    (bound,) = struct.unpack_from("<I", module, 12)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        at = 4 * random.randrange(count)
        (word,), (other,) = (struct.unpack_from("<I", module, each) for each in (at, 4 * random.randrange(count)))
        word = random.choice([random.choice(EXTREMES), word ^ 1 << random.randrange(32), other, word + 0x10000,
                              word + random.randint(-4, 4), word + random.randint(-4, 4), random.randrange(bound + 1)])
        struct.pack_into("<I", words, at, word % (1 << 32))
    return bytes(words)


def is_plain(answer: Answer) -> bool:
    """A worker that hangs is ended at the time limit."""
    return answer.code in PLAIN_ANSWERS and "max-compile-time" not in answer.message


def send_damaged(build: Path, findings: Path, target: str, pipelines: list[Pipeline], seeds: range) -> bool:
    codes: Counter[str] = Counter()
    slowest, sound = 0.0, True
    with private_daemon(build) as daemon:
        for seed in seeds:
            random = Random(seed)
            modules = list(random.choice(pipelines))
            index = random.randrange(len(modules))
            modules[index] = damaged(random, modules[index])
            answer = daemon.compile(tuple(modules), target)
            codes[answer.code] += 1
            slowest = max(slowest, answer.seconds)
            if not is_plain(answer):
                sound, path = False, findings / f"damage-{seed}.spv"
                path.write_bytes(b"".join(modules))
                print(f"{path}: {answer.code}: {answer.message}")
        replaced = daemon.stats()["workers_replaced"]
    print(f"{len(seeds)} damaged pipelines:", ", ".join(f"{count} {code}" for code, count in codes.most_common()))
    print(f"The slowest took {slowest:.3f} s of CPU, and {replaced} workers were replaced.")
    return sound and replaced == 0
