"""Writes Fossilize archives. It follows Fossilize's own writer, and shares nothing with our reader."""

import base64
import json
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Map = dict[str, Any]

HEADER = b"\x81FOSSILIZEDB\0\0\0\6"
NULL = "0" * 16
SAMPLER, SET_LAYOUT, PIPELINE_LAYOUT, MODULE, RENDER_PASS, GRAPHICS, COMPUTE, LINK, RAY_TRACING = range(1, 10)
KEYS = {SAMPLER: "samplers", SET_LAYOUT: "setLayouts", PIPELINE_LAYOUT: "pipelineLayouts", MODULE: "shaderModules",
        RENDER_PASS: "renderPasses", GRAPHICS: "graphicsPipelines", COMPUTE: "computePipelines",
        RAY_TRACING: "raytracingPipelines"}

# Vulkan's numbers.
VERTEX_BIT, GEOMETRY_BIT, FRAGMENT_BIT, COMPUTE_BIT = 1, 8, 16, 32
COMBINED_IMAGE_SAMPLER, UNIFORM_BUFFER, STORAGE_BUFFER = 1, 6, 7
RGBA8, BGRA8_SRGB, RGBA16_UNORM, RG32_FLOAT, RGB32_FLOAT, RGBA32_FLOAT = 37, 50, 91, 103, 106, 109
VERTEX_INPUT_PART, PRE_RASTER_PART, FRAGMENT_PART, OUTPUT_PART = 1, 2, 4, 8
LIBRARY_FLAG = 0x800


@dataclass
class Entry:
    tag: int
    hash: str
    payload: bytes

    def pack(self, compress: bool = True, checksum: int | None = None, decoded_size: int | None = None) -> bytes:
        stored = zlib.compress(self.payload) if compress else self.payload
        checksum = zlib.crc32(stored) if checksum is None else checksum
        sizes = struct.pack("<4I", len(stored), 2 if compress else 1, checksum,
                            len(self.payload) if decoded_size is None else decoded_size)
        return f"{self.tag:024x}{self.hash}".encode() + sizes + stored


def pack(entries: Iterable[Entry | bytes]) -> bytes:
    return HEADER + b"".join(entry.pack() if isinstance(entry, Entry) else entry for entry in entries)


def varints(code: bytes) -> bytes:
    out = bytearray()
    for (word,) in struct.iter_unpack("<I", code):
        while word > 0x7f:
            out.append(word & 0x7f | 0x80)
            word >>= 7
        out.append(word)
    return bytes(out)


def stage(bit: int, module: str, *constants: tuple[int, bytes], **fields: Any) -> Map:
    made = {"flags": 0, "stage": bit, "module": module, "name": "main", **fields}
    if constants:
        data, entries = b"", []
        for constant, value in constants:
            entries.append({"offset": len(data), "size": len(value), "constantID": constant})
            data += value
        made["specializationInfo"] = {"dataSize": len(data), "data": base64.b64encode(data).decode(),
                                      "mapEntries": entries}
    return made


def binding(number: int, kind: int, count: int = 1, **fields: Any) -> Map:
    return {"descriptorType": kind, "descriptorCount": count, "stageFlags": 0x7fffffff, "binding": number, **fields}


def vertex_input(*formats: int, rate: int = 0, **fields: Any) -> Map:
    """Attribute n is at byte 12 n of binding 0."""
    attributes = [{"location": n, "binding": 0, "offset": 12 * n, "format": each} for n, each in enumerate(formats)]
    return {"flags": 0, "attributes": attributes, "bindings": [{"binding": 0, "stride": 16, "inputRate": rate}],
            **fields}


def rasterization(**fields: Any) -> Map:
    return {"flags": 0, "depthBiasConstantFactor": 0.0, "depthBiasSlopeFactor": 0.0, "depthBiasClamp": 0.0,
            "depthBiasEnable": 0, "depthClampEnable": 0, "polygonMode": 0, "rasterizerDiscardEnable": 0, "frontFace": 0,
            "lineWidth": 1.0, "cullMode": 0, **fields}


def multisample(**fields: Any) -> Map:
    return {"flags": 0, "rasterizationSamples": 1, "sampleShadingEnable": 0, "minSampleShading": 0.0,
            "alphaToOneEnable": 0, "alphaToCoverageEnable": 0, **fields}


def blend(chain: list[Map] | None = None, **fields: Any) -> Map:
    """Of one attachment, which has the fields."""
    attachment = {"dstAlphaBlendFactor": 0, "srcAlphaBlendFactor": 0, "dstColorBlendFactor": 0,
                  "srcColorBlendFactor": 0, "colorWriteMask": 15, "alphaBlendOp": 0, "colorBlendOp": 0,
                  "blendEnable": 0, **fields}
    return {"flags": 0, "logicOp": 0, "logicOpEnable": 0, "blendConstants": [0.0] * 4, "attachments": [attachment],
            **({"pNext": chain} if chain else {})}


def depth_stencil() -> Map:
    face = dict.fromkeys(("compareOp", "writeMask", "reference", "compareMask", "passOp", "failOp", "depthFailOp"), 0)
    return {"flags": 0, "stencilTestEnable": 0, "maxDepthBounds": 0.0, "minDepthBounds": 0.0,
            "depthBoundsTestEnable": 0, "depthWriteEnable": 1, "depthTestEnable": 1, "depthCompareOp": 3, "front": face,
            "back": face}


def dynamic(*states: int) -> Map:
    return {"flags": 0, "dynamicState": [0, 1, *states]}


def rendering(*formats: int, view_mask: int = 0) -> Map:
    return {"sType": 1000044002, "depthAttachmentFormat": 0, "stencilAttachmentFormat": 0, "viewMask": view_mask,
            **({"colorAttachmentFormats": list(formats)} if formats else {})}


def libraries(*hashes: str) -> Map:
    return {"sType": 1000290000, "libraries": list(hashes)}


def fixed_state() -> Map:
    """Every block of a whole pipeline."""
    return {"dynamicState": dynamic(), "multisampleState": multisample(),
            "vertexInputState": vertex_input(RGB32_FLOAT, RGBA8), "rasterizationState": rasterization(),
            "inputAssemblyState": {"flags": 0, "topology": 3, "primitiveRestartEnable": 0}, "colorBlendState": blend(),
            "viewportState": {"flags": 0, "viewportCount": 1, "scissorCount": 1}, "depthStencilState": depth_stencil(),
            "pNext": [rendering(RGBA8)]}


class Archive:
    """Each method adds an object, and returns its hash."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.count = 0

    def next_hash(self, ahead: int = 1) -> str:
        return f"{(self.count + ahead) * 0x9e3779b97f4a7c15 % (1 << 64):016x}"

    def add(self, tag: int, fields: Map, binary: bytes = b"", key: str | None = None) -> str:
        """A field that is None is left out."""
        name, fields = self.next_hash(), {member: value for member, value in fields.items() if value is not None}
        text = json.dumps({"version": 6, key or KEYS[tag]: {name: fields}}, separators=(",", ":")).encode()
        self.entries[name] = Entry(tag, name, text + (b"\0" + binary if binary else b""))
        self.count += 1
        return name

    def pack(self) -> bytes:
        return pack(self.entries.values())

    def module(self, code: bytes, encoded: bytes | None = None) -> str:
        binary = varints(code) if encoded is None else encoded
        return self.add(MODULE, {"varintOffset": 0, "varintSize": len(binary), "codeSize": len(code), "flags": 0},
                        binary)

    def sampler(self, **fields: Any) -> str:
        return self.add(SAMPLER, {
            "flags": 0, "minFilter": 0, "magFilter": 0, "maxAnisotropy": 0.0, "compareOp": 0, "anisotropyEnable": 0,
            "mipmapMode": 0, "addressModeU": 0, "addressModeV": 0, "addressModeW": 0, "borderColor": 0,
            "unnormalizedCoordinates": 0, "compareEnable": 0, "mipLodBias": 0.0, "minLod": 0.0, "maxLod": 1000.0,
            **fields})

    def layout(self, *sets: list[Map] | None) -> str:
        hashes = [NULL if each is None else self.add(SET_LAYOUT, {"flags": 0, "bindings": each}) for each in sets]
        return self.add(PIPELINE_LAYOUT, {"flags": 0, "pushConstantRanges": [], "setLayouts": hashes})

    def render_pass(self, formats: list[int], *subpasses: list[int], view_mask: int | None = None,
                    **fields: Any) -> str:
        """With a view mask, it is of the second form."""
        extra = {} if view_mask is None else {"viewMask": view_mask}
        return self.add(RENDER_PASS, {
            "flags": 0, "attachments": [{"flags": 0, "format": each, "samples": 1} for each in formats],
            "subpasses": [{"flags": 0, "colorAttachments": [{"attachment": n, "layout": 2} for n in each], **extra}
                          for each in subpasses], **fields}, key="renderPasses2" if extra else None)

    def compute(self, layout: str, shader: Map) -> str:
        return self.add(COMPUTE, {"flags": 0, "layout": layout, "basePipelineHandle": NULL, "basePipelineIndex": -1,
                                  "stage": shader})

    def graphics(self, **fields: Any) -> str:
        return self.add(GRAPHICS, {"flags": 0, "basePipelineHandle": NULL, "basePipelineIndex": -1, "layout": NULL,
                                   "renderPass": NULL, "subpass": 0, **fields})

    def library(self, parts: int, *chain: Map, **fields: Any) -> str:
        return self.graphics(flags=LIBRARY_FLAG, pNext=[{"sType": 1000320002, "flags": parts}, *chain], **fields)
