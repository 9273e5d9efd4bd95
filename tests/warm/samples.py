"""Writes inputs of every kind into a folder, for the import fuzzer to start from."""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import bundle_format
import foz
import msgpack
import zstandard
from bundle_format import CODE, COMPILER, MODULE, RECIPE
from harness import STATE, Map, by_digest, pair, shader
from test_warm_captures import state_cases
from warming import DRAW_STATE, Game, dispatch_request, draw_request


def needed_by(game: Game, *names: str) -> list[foz.Entry]:
    found = [game.entries[name] for name in names]
    for entry in found:
        found += [other for other in game.entries.values()
                  if other.hash.encode() in entry.payload and other not in found]
    return found


def bundle_of(*requests: Map) -> bytes:
    records = {(COMPILER, hashlib.sha256(b"old").digest(), b"old")}
    for number, params in enumerate(requests):
        key, modules = bytes([number]) * 32, {hashlib.sha256(s["spirv"]).digest(): s["spirv"] for s in params["stages"]}
        recipe = msgpack.packb({"compiler": "old", "key": key, "request": by_digest(params)})
        records |= {(CODE, key, zstandard.compress(b"\x7fELF")),
                    (RECIPE, bundle_format.recipe_name(recipe, modules), recipe),
                    *((MODULE, digest, zstandard.compress(module)) for digest, module in modules.items())}
    return bundle_format.pack(records)


def samples() -> Iterator[bytes]:
    game = Game()
    code = game.add(foz.MODULE, {"codeSize": 8, "code": "AwIjBwAAAQA="})
    names = [game.draw(2, **captured) for captured, _ in state_cases(game)]
    names += [game.dispatch(3, pNext=[{"sType": 1000225001, "requiredSubgroupSize": 64}]),
              game.dispatch(3, module=code), game.graphics(pNext=[foz.libraries(*game.four_libraries(2))]),
              game.add(foz.RAY_TRACING, {})]
    for name in names:
        yield b"".join(f"\n@{entry.tag}{entry.hash}".encode() + entry.payload for entry in needed_by(game, name))
    yield foz.pack(needed_by(game, *names[-4:]))
    yield foz.pack(entry.pack(compress=False, checksum=0) for entry in needed_by(game, names[0]))
    yield foz.pack(entry.pack(checksum=0) for entry in needed_by(game, names[-4]))

    stage = {"module": "a.spv", "entry": "main", "stage": "compute", "wave": 64, "spec": {"0": 1, "1": True, "3": 0.5}}
    pipelines = {"version": 1, "pipelines": [
        {"name": "é", "stages": [stage], "buffers": "pointer", "state": "b.json"},
        {"stages": [{"module": "a.spv", "spec": {"2": "-0x10"}}] * 2, "state": DRAW_STATE}]}
    manifest = json.dumps(pipelines, indent=1, ensure_ascii=False)
    yield from (manifest.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16"))
    yield from (shader(name) for name in ("entries", "stages"))
    yield bundle_of(dispatch_request(1), dispatch_request(2, wave=64))
    yield bundle_of(draw_request(2), pair(state=STATE))
    yield bundle_of(pair(), pair(state=STATE, buffers="pointer"))


if __name__ == "__main__":
    for index, sample in enumerate(samples()):
        Path(sys.argv[1], str(index)).write_bytes(sample)
