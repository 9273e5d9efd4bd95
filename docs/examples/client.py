#!/usr/bin/python3
"""Compiles a shader with nothing but stock msgpack: client.py SOCKET SHADER.spv OUT.zst [TARGET]

OUT.zst is the ELF in a zstd frame, which `zstd -d` and `shaderctl inspect` read.
"""

import hashlib
import socket
import sys
from pathlib import Path
from typing import Any

import msgpack


def main(path: str, shader: str, output: str, target: str = "gfx1030") -> None:
    spirv = Path(shader).read_bytes()
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        replies = msgpack.Unpacker(connection.makefile("rb", buffering=0))

        def compile_stage(stage: dict[str, bytes]) -> Any:
            connection.sendall(msgpack.packb([0, 1, "compile", [{"target": target, "stages": [stage]}]]))
            return next(replies)[2:]

        # The module itself travels only if the daemon lacks it.
        error, result = compile_stage({"digest": hashlib.sha256(spirv).digest()})
        if error and error["code"] == "missing_module":
            error, result = compile_stage({"spirv": spirv})

    if error:
        sys.exit(f"{shader}: {error['code']}: {error['message']}")
    Path(output).write_bytes(result["binary"])
    print(f"{output}: {len(result['binary'])} bytes, {result['source']}")


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
