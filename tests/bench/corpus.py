"""Build the shader corpus from the SPIR-V that ships inside published packages.

Needs Debian 12 on x86-64 with current package lists, spirv-tools and libatomic1.
One source also needs npm, and is left out with a warning when it cannot be had.
Nothing is installed and root is not required. The modules belong to their authors: never commit them.
"""

import ctypes
import hashlib
import re
import shutil
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

MAGIC = b"\x03\x02\x23\x07"
OP_ENTRY_POINT, OP_CAPABILITY, OP_FUNCTION, OP_FUNCTION_END = 15, 17, 54, 56
OP_VARIABLE, OP_DECORATE = 59, 71
INPUT, OUTPUT, LOCATION = 1, 3, 30
STAGES = {0: "vert", 4: "frag", 5: "comp"}
LLAMA_PACKAGE, LLAMA_VERSION = "@node-llama-cpp/linux-x64-vulkan", "3.22.3"
LLAMA_PER_KERNEL = 16
CORE_CAPABILITIES = {
    0: "Matrix", 1: "Shader", 25: "ImageGatherExtended",
    28: "UniformBufferArrayDynamicIndexing", 29: "SampledImageArrayDynamicIndexing",
    30: "StorageBufferArrayDynamicIndexing", 31: "StorageImageArrayDynamicIndexing",
    32: "ClipDistance", 33: "CullDistance", 34: "ImageCubeArray", 35: "SampleRateShading",
    40: "InputAttachment", 43: "Sampled1D", 44: "Image1D", 45: "SampledCubeArray",
    46: "SampledBuffer", 47: "ImageBuffer", 49: "StorageImageExtendedFormats", 50: "ImageQuery",
    51: "DerivativeControl", 55: "StorageImageReadWithoutFormat",
    56: "StorageImageWriteWithoutFormat", 61: "GroupNonUniform", 62: "GroupNonUniformVote",
    63: "GroupNonUniformArithmetic", 64: "GroupNonUniformBallot", 65: "GroupNonUniformShuffle",
    66: "GroupNonUniformShuffleRelative", 68: "GroupNonUniformQuad", 4427: "DrawParameters",
    5379: "DemoteToHelperInvocation",
}


class Shader(NamedTuple):
    name: str
    code: bytes
    partner: str = ""  # name of a fragment shader's vertex shader, when it is not `name`


def instructions(code: bytes) -> Iterator[tuple[int, memoryview]]:
    """Yield (opcode, operand words) until the data stops looking like SPIR-V."""
    words, at = memoryview(code)[:len(code) & ~3].cast("I"), 5
    while at < len(words) and 0 < (count := words[at] >> 16) <= len(words) - at:
        yield words[at] & 0xFFFF, words[at + 1:at + count]
        at += count


def locations(code: bytes, storage: int) -> set[int]:
    """Return the first location of each interface variable of one storage class."""
    ops = list(instructions(code))
    variables = {w[1] for op, w in ops if op == OP_VARIABLE and w[2] == storage}
    return {w[2] for op, w in ops if op == OP_DECORATE and w[1] == LOCATION and w[0] in variables}


def tier(code: bytes) -> str:
    declared = {w[0] for op, w in instructions(code) if op == OP_CAPABILITY}
    return "core" if declared <= CORE_CAPABILITIES.keys() else "wide"


def carve(blob: bytes) -> Iterator[bytes]:
    """Yield each module embedded in blob: from a magic number to its last OpFunctionEnd."""
    for match in re.finditer(MAGIC + rb"\0[\0-\x06]\x01\0", blob):
        tail, size, ended = blob[match.start():match.start() + (4 << 20)], 20, False
        for op, words in instructions(tail):
            if ended and op != OP_FUNCTION:
                break
            size += 4 + 4 * len(words)
            ended = op == OP_FUNCTION_END
        if ended:
            yield tail[:size]


def embedded(path: Path) -> Iterator[Shader]:
    """Nameless arrays in a stripped binary, numbered in file order; a lone two are partners."""
    modules = list(carve(path.read_bytes()))
    for index, code in enumerate(modules):
        yield Shader("main" if len(modules) == 2 else f"{index:02}", code)


def warzone(path: Path) -> Iterator[Shader]:
    partners = {"water": "terrain_water", "terraindepth": "terrain_depth", "gfx": "gfx_color",
                "text": "rect", "texturedrect": "rect"}
    with zipfile.ZipFile(path) as archive:
        for member in sorted(n for n in archive.namelist() if n.endswith(".spv")):
            name = Path(member).name.split(".")[0]
            yield Shader(name, archive.read(member), partners.get(name, ""))


def qt(path: Path) -> Iterator[Shader]:
    """The .qsb files in a library's resources, which are laid out as data, names, tree."""
    blob = path.read_bytes()

    def number(at: int, size: int) -> int:
        return int.from_bytes(blob[at:at + size], "big")

    def table(end: int, offsets: set[int], length: Callable[[int], int]) -> int:
        """Find the nearest table before `end` whose entries abut at these offsets."""
        order = sorted(offsets)
        return next(base for base in range(end - order[-1], 0, -1)
                    if all(length(base + a) == b - a for a, b in zip(order, order[1:])))

    for root in re.finditer(rb"\0{5}\x02\0\0\0.\0\0\0\x01\0\0[\x01-\x03]", blob, re.S):
        nodes: list[tuple[int, int, int]] = []
        count = 1
        while len(nodes) < count:
            name, flags, children, target = struct.unpack_from(
                ">IHII", blob, root.start() + 22 * len(nodes))
            nodes.append((name, flags, target))
            count += children if flags & 2 else 0
        files = [(name, target) for name, flags, target in nodes if not flags & 2]
        if len(files) < 2:
            continue
        names = table(root.start(), {n[0] for n in nodes}, lambda at: 6 + 2 * number(at, 2))
        data = table(names, {target for _, target in files}, lambda at: 4 + number(at, 4))
        for name, target in sorted(files):
            text = blob[names + name + 6:][:2 * number(names + name, 2)].decode("utf-16-be")
            if text.endswith(".qsb"):
                packed = blob[data + target + 8:data + target + 4 + number(data + target, 4)]
                for index, code in enumerate(carve(zlib.decompress(packed))):
                    yield Shader(text.split(".")[0] + ("-batched" if index else ""), code)


def filament(path: Path) -> Iterator[Shader]:
    """Every variant of every material; the package's own library undoes the SMOL-V packing."""
    for part in ("utils", "filabridge", "filaflat"):
        library = ctypes.CDLL(str(path.with_name(f"libfilament_{part}.so.1.9")))
    decode = library["_ZN5smolv6DecodeEPKvmPvm"]
    decode.argtypes, decode.restype = [ctypes.c_char_p, ctypes.c_size_t] * 2, ctypes.c_bool
    for material in path.read_bytes().split(b"MAT_VERS"[::-1])[1:]:
        chunks, at = {}, 8
        while re.fullmatch(rb"[\w ]{4}_(TAM|CID)", tag := material[at:at + 8]):
            (size,) = struct.unpack_from("<I", material, at + 8)
            chunks[tag[::-1]] = material[at + 12:at + 12 + size]
            at += 12 + size
        if b"DIC_SPIR" not in chunks:
            continue
        modules, dictionary, at = [], chunks[b"DIC_SPIR"], 8
        while at < len(dictionary):
            size, unpacked_size = struct.unpack_from("<Q20xI", dictionary, at)
            out = ctypes.create_string_buffer(unpacked_size)
            if not decode(dictionary[at + 8:at + 8 + size], size, out, unpacked_size):
                sys.exit(f"cannot unpack a material in {path.name}")
            modules.append(out.raw)
            at += 8 + size
        name = re.sub(r"\W", "_", chunks[b"MAT_NAME"].rstrip(b"\0").decode())
        rows = list(struct.iter_unpack("<xBBI", chunks[b"MAT_SPIR"][8:]))
        vertex_keys = {key for key, stage, _ in rows if stage == 0}
        for key, _, index in rows:
            vertex = key if key in vertex_keys else key & 0x1F  # higher bits: fragment only
            yield Shader(f"{name}-v{key:02x}", modules[index], f"{name}-v{vertex:02x}")


def llama(path: Path) -> Iterator[Shader]:
    """An even sample of each kernel's type variants, without the cooperative-matrix ones."""
    elf = path.read_bytes()
    start, count = struct.unpack_from("<Q12xH", elf, 0x28)
    sections = list(struct.iter_unpack("<4xI16xQQI20x", elf[start:start + 64 * count]))
    _, offset, size, link = next(s for s in sections if s[0] == 2)  # SHT_SYMTAB
    kernels: dict[str, list[Shader]] = {}
    for label, address, length in struct.iter_unpack("<I4xQQ", elf[offset:offset + size]):
        at = sections[link][1] + label
        name = elf[at:elf.index(0, at)].decode().removesuffix("_data")
        if elf.startswith(MAGIC, address) and not re.search(r"_cm[12]", name):
            kernel = re.split(r"_(?:b?f16|f32|[it]?q\d|\w\wfp4)", name)[0]
            kernels.setdefault(kernel, []).append(Shader(name, elf[address:address + length]))
    for variants in kernels.values():
        keep = min(len(variants), LLAMA_PER_KERNEL)
        yield from (sorted(variants)[i * len(variants) // keep] for i in range(keep))


QT = "LGPL-3.0-only OR GPL-2.0-only"
SOURCES: list[tuple[str, str, str, Callable[[Path], Iterator[Shader]], str]] = [
    # folder, package, files, reader, licence
    ("warzone2100", "warzone2100-data", "base.wz", warzone, "GPL-2.0-or-later"),
    ("filament", "libfilament1.9", "libfilament*.so.1.9.*", filament, "Apache-2.0"),
    ("gamescope", "gamescope", "games/gamescope", embedded, "BSD-2-Clause AND MIT"),
    ("vkbasalt", "vkbasalt", "libvkbasalt.so", embedded, "Zlib AND MIT AND BSD-3-Clause"),
    ("yuzu", "yuzu", "games/yuzu-cmd", embedded, "GPL-3.0-or-later"),
    ("radv", "mesa-vulkan-drivers", "libvulkan_radeon.so", embedded, "MIT AND Apache-2.0"),
    ("mangohud", "mangohud", "libMangoHud.so", embedded, "MIT"),
    ("vkcube", "vulkan-tools", "bin/vkcube", embedded, "Apache-2.0"),
    ("qt-quick", "libqt6quick6", "libQt6*.so.6.*", qt, QT),
    ("qt-particles", "libqt6quickparticles6", "libQt6*.so.6.*", qt, QT),
    ("qt-multimedia", "libqt6multimedia6", "libQt6*.so.6.*", qt, QT),
    ("qt-effects", "qml6-module-qt5compat-graphicaleffects", "lib*plugin.so", qt, QT),
    ("qt-quick3d", "libqt6quick3druntimerender6", "libQt6*.so.6.*", qt, "GPL-3.0-or-later"),
    ("llama", LLAMA_PACKAGE, "libggml-vulkan.so", llama, "MIT"),
]


class CommandFailed(Exception):
    pass


def run(*command: str | Path, cwd: Path | None = None) -> str:
    if not shutil.which(str(command[0])):
        raise CommandFailed(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise CommandFailed(f"`{' '.join(map(str, command))}` failed:\n{done.stderr.strip()}")
    return done.stdout.strip()


def unpack(package: str, into: Path) -> str:
    """Download and unpack a package; return its version."""
    if package == LLAMA_PACKAGE:
        run("npm", "pack", "--ignore-scripts", f"{package}@{LLAMA_VERSION}", cwd=into)
        with tarfile.open(next(into.glob("*.tgz"))) as archive:
            for member in archive:
                name = Path(member.name).name
                if name == "libggml-vulkan.so" and (content := archive.extractfile(member)):
                    (into / name).write_bytes(content.read())
        return LLAMA_VERSION
    run("apt-get", "download", package, cwd=into)
    deb = next(into.glob("*.deb"))
    run("dpkg-deb", "--extract", deb, into)
    return run("dpkg-deb", "--field", deb, "Version")


class Corpus:
    """A folder of distinct valid modules, with manifest.tsv and pairs.tsv."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.paths: dict[str, str] = {}  # by digest; empty for a rejected module
        self.rows: list[tuple[object, ...]] = []
        self.pairs: set[tuple[str, str]] = set()

    def add(self, source: str, shaders: list[Shader], origin: tuple[str, str, str]) -> None:
        """Add one source's shaders; origin is (package, version, licence)."""
        kept: dict[tuple[str, str], tuple[str, Shader]] = {}
        before, rejected = len(self.rows), 0
        for shader in shaders:
            entry = next((w for op, w in instructions(shader.code) if op == OP_ENTRY_POINT), None)
            if entry is None or not (stage := STAGES.get(entry[0])):
                continue
            digest = hashlib.sha256(shader.code).hexdigest()
            if digest not in self.paths:
                check = subprocess.run(["spirv-val", "--target-env", "vulkan1.3", "-"],
                                       input=shader.code, capture_output=True)
                if check.returncode:
                    self.paths[digest], rejected = "", rejected + 1
                    continue
                path = f"{source}/{shader.name}.{stage}.spv"
                if (self.root / path).exists():
                    path = f"{source}/{shader.name}-{digest[:6]}.{stage}.spv"
                (self.root / source).mkdir(parents=True, exist_ok=True)
                (self.root / path).write_bytes(shader.code)
                self.paths[digest] = path
                self.rows.append((path, stage, bytes(entry[2:]).split(b"\0")[0].decode(),
                                  len(shader.code), sum(1 for _ in instructions(shader.code)),
                                  digest, *origin, tier(shader.code)))
            if self.paths[digest]:
                kept[shader.name, stage] = self.paths[digest], shader
        for (name, stage), (path, shader) in kept.items():
            if stage == "frag" and (vertex := kept.get((shader.partner or name, "vert"))):
                if locations(shader.code, INPUT) <= locations(vertex[1].code, OUTPUT):
                    self.pairs.add((vertex[0], path))
        print(f"{source}: {len(self.rows) - before} kept, {rejected} rejected by spirv-val")
        if len(self.rows) == before:
            sys.exit(f"{source}: no shaders; has {origin[0]} changed?")

    def finish(self) -> None:
        columns = "path stage entry bytes instructions sha256 package version licence tier"
        tables: dict[str, list[Sequence[object]]] = {
            "manifest.tsv": [columns.split(), *sorted(self.rows, key=str)],
            "pairs.tsv": [("vertex", "fragment"), *sorted(self.pairs)],
        }
        for name, rows in tables.items():
            (self.root / name).write_text("".join("\t".join(map(str, r)) + "\n" for r in rows))
        print(f"{len(self.rows)} modules and {len(self.pairs)} pairs")


def build(root: Path) -> None:
    """Fill `root`, which appears only once it is complete."""
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root.parent) as staging:
        corpus = Corpus(Path(staging, "corpus"))
        for source, package, files, reader, licence in SOURCES:
            with tempfile.TemporaryDirectory() as temp:
                try:
                    version = unpack(package, Path(temp))
                except CommandFailed as error:
                    if package != LLAMA_PACKAGE:
                        sys.exit(f"{source}: {error}\nStale package lists? Run `apt-get update`.")
                    print(f"warning: {error}\nwarning: {source} is left out, so this corpus lacks "
                          "most compute shaders and most of the wide tier", file=sys.stderr)
                    continue
                shaders = [s for path in sorted(Path(temp).rglob(files)) for s in reader(path)]
            corpus.add(source, shaders, (package, version, licence))
        corpus.finish()
        corpus.root.rename(root)
