"""Valid inputs to start from: modules, pairs of them, and calls on the wire."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgpack

Pipeline = tuple[bytes, ...]  # one module, or a vertex and a fragment module

FULL_STATE: dict[str, Any] = {
    "sets": [{"set": 0, "bindings": [
        {"binding": 0, "type": "uniform_buffer_dynamic", "count": 2},
        {"binding": 1, "type": "combined_image_sampler", "samplers": [{
            "mag_filter": "linear", "min_filter": "nearest", "mipmap_mode": "linear", "address_u": "repeat",
            "address_v": "clamp_to_edge", "address_w": "clamp_to_border", "compare_op": "less", "lod_bias": -1,
            "border_color": "int_opaque_white", "min_lod": 0.5, "max_lod": 2.5, "max_anisotropy": 4,
            "unnormalized": False}]}]}, {"set": 1}],
    "vertex_input": {
        "bindings": [{"binding": 0, "stride": 16}, {"binding": 1, "rate": "instance", "divisor": 3}],
        "attributes": [{"location": 0, "binding": 0, "format": "r32g32b32_sfloat"},
                       {"location": 1, "binding": 1, "format": "a2b10g10r10_snorm_pack32", "offset": 12}]},
    "topology": "triangle_list",
    "polygon_mode": "point",
    "targets": [{"format": "b8g8r8a8_srgb", "write_mask": 7, "blend": {
        "src_color": "src_alpha", "dst_color": "src1_color", "src_alpha": "one", "dst_alpha": "zero"}},
        {"format": "undefined"}, {"format": "r16g16_sint"}],
    "samples": 4,
    "min_sample_shading": 0.5,
    "alpha_to_coverage": True,
    "dynamic": ["sample_locations", "vertex_stride"],
}


def read_pipelines(folders: Iterable[Path]) -> list[Pipeline]:
    """Each module below the folders, and the pairs that a corpus lists in pairs.tsv."""
    found: list[Pipeline] = []
    for folder in folders:
        # The suite of bad input leaves modules that are huge on purpose.
        found += [(path.read_bytes(),) for path in sorted(folder.rglob("*.spv")) if path.stat().st_size < 100_000]
        if (folder / "pairs.tsv").exists():
            with (folder / "pairs.tsv").open() as file:
                rows = list(csv.DictReader(file, delimiter="\t"))
            found += [tuple((folder / row[stage]).read_bytes() for stage in ("vertex", "fragment")) for row in rows]
    return list(dict.fromkeys(found))


def compile_params(pipeline: Pipeline, target: str) -> dict[str, Any]:
    return {"target": target, "stages": [{"spirv": module} for module in pipeline]}


def wire_streams(pipelines: list[Pipeline], target: str) -> list[bytes]:
    """Every method, key and kind of message. The modules are small, as the decoder reads only their heads."""
    def call(method: str, params: dict[str, Any]) -> bytes:
        return bytes(msgpack.packb([0, 7, method, [params]]))

    stage = {"entry": "main", "wave": 64, "spec": [{"id": 1, "data": bytes(4)}, {"id": 0, "data": b"\1\0\0\0"}]}
    options = {"buffers": "descriptor", "emit": "asm", "priority": "urgent", "cache": False}
    streams = [
        call("hello", {}) + call("stats", {}) + call("get", {"key": bytes(32)}) + call("stop", {}),
        msgpack.packb([2, "note", [1.5, -3, None, msgpack.ExtType(1, b"abc")]]),
        msgpack.packb([1, 7, {"code": "limit", "message": "too large"}, None]),
        msgpack.packb([1, 7, None, {"binary": b"x", "key": bytes(32), "source": "disk", "compile_us": 1.5}]),
        call("compile", compile_params((bytes(13 << 10),), target)) + call("hello", {}),
        call("compile", {"target": target, "state": FULL_STATE,
                         "stages": [{"spirv": b"", "stage": kind} for kind in ("vertex", "fragment")]}),
    ]
    for pipeline in pipelines:
        if sum(map(len, pipeline)) <= 4096:
            plain = compile_params(pipeline, target)
            stages = [{**each, **stage} for each in plain["stages"]]
            streams += [call("compile", plain), call("compile", {**plain, **options, "stages": stages}),
                        call("compile", {**plain, "state": FULL_STATE})]
    return streams
