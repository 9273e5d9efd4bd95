"""What `cmake --install` and the .deb put on a machine, used from there alone. BUILD_DIR names the build folder."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["BUILD_DIR"])
CMAKE = Path(os.environ["CMAKE"])
SHADER = BUILD / "spirv" / "service_plain.spv"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(game C)
find_package(shaderd 0.1 REQUIRED)
foreach(kind shaderd static)
    add_executable(with-${kind} ${EXAMPLE})
    target_link_libraries(with-${kind} shaderd::${kind})
endforeach()
"""


class Installed(unittest.TestCase):
    folder: Path
    prefix: Path
    environment: dict[str, str]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="shaderd-")))
        cls.prefix = cls.folder / "prefix"
        cls.environment = {**os.environ, **dict.fromkeys(
            ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"], str(cls.folder))}
        cls.call(CMAKE, "--install", BUILD, "--prefix", cls.prefix)
        cls.addClassCleanup(cls.call, cls.find("shaderctl", "bin"), "stop")
        cls.environment["PKG_CONFIG_PATH"] = str(cls.find("shaderd.pc").parent)
        cls.environment["LD_LIBRARY_PATH"] = str(cls.find("libshaderd.so").parent)

    @classmethod
    def call(cls, *command: str | Path, **environment: str) -> str:
        done = subprocess.run(command, cwd=cls.folder, env={**cls.environment, **environment}, text=True,
                              capture_output=True, timeout=300)
        assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
        return done.stdout

    @classmethod
    def find(cls, name: str, under: str = "") -> Path:
        return next((cls.prefix / under).rglob(name))

    def run_frame_loop(self, program: str, **environment: str) -> None:
        """It must start the installed daemon."""
        self.call(self.prefix / "bin/shaderctl", "stop")
        self.assertRegex(self.call(self.folder / program, "-t", "gfx1100", SHADER, **environment), "^1 shaders for")
        pid = json.loads(self.call(self.prefix / "bin/shaderctl", "stats", "--json"))["pid"]
        self.assertEqual(Path(f"/proc/{pid}/exe").readlink(), self.prefix / "bin/shaderd")

    def test_it_writes_only_under_the_prefix_and_names_no_checkout(self) -> None:
        stage = self.folder / "stage"
        self.call(CMAKE, "--install", BUILD, "--prefix", "/opt/p", DESTDIR=str(stage))
        files = [path for path in stage.rglob("*") if not path.is_dir()]
        self.assertEqual([path for path in files if not path.is_relative_to(stage / "opt/p")], [])
        self.assertLessEqual({"shaderd", "shaderctl", "libshaderd.so", "libshaderd.so.1", "libshaderd.a", "shaderd.h",
                              "shaderd.pc", "shaderd.socket", "shaderd.service", "shaderctl.1"},
                             {path.name for path in files})
        for path in files:
            if path.suffix in (".pc", ".cmake", ".service", ".socket") or path.parent.name == "man1":
                for place in (BUILD, Path(__file__).parents[2]):
                    self.assertNotIn(f"{place}/", path.read_text(), path)

    def test_both_libraries_export_just_what_the_header_declares(self) -> None:
        declared = sorted(set(re.findall(r"^\w.*\b(shaderd_\w+)\(", self.find("shaderd.h").read_text(), re.MULTILINE)))
        for flag, name in ("--dynamic", "libshaderd.so"), ("--extern-only", "libshaderd.a"):
            symbols = self.call("nm", flag, "--defined-only", "--format=just-symbols", self.find(name)).split()
            self.assertEqual(sorted(s.partition("@")[0] for s in symbols if s != "SHADERD_1"), declared)
        self.assertIn("soname: [libshaderd.so.1]", self.call("readelf", "-d", self.find("libshaderd.so"), LC_ALL="C"))

    def test_pkg_config_builds_the_example_and_a_cxx_program(self) -> None:
        flags = shlex.split(self.call("pkg-config", "--cflags", "--libs", "shaderd"))
        self.call("cc", "-std=c11", *WARNINGS, self.find("frame_loop.c"), *flags, "-o", "by-pkg-config")
        self.run_frame_loop("by-pkg-config")

        (self.folder / "game.cpp").write_text("#include <shaderd.h>\nint main() { shaderd_close(nullptr); }\n")
        self.call("clang", "-std=c++11", *WARNINGS, "game.cpp", *flags, "-o", "cxx")
        self.call(self.folder / "cxx")

    def test_find_package_builds_the_example_shared_and_static(self) -> None:
        (self.folder / "CMakeLists.txt").write_text(PROJECT)
        self.call(CMAKE, "-B", "game", f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DEXAMPLE={self.find('frame_loop.c')}")
        self.call(CMAKE, "--build", "game")
        self.run_frame_loop("game/with-shaderd")
        self.run_frame_loop("game/with-static", PATH=f"{self.prefix}/bin", LD_LIBRARY_PATH="")

    def test_the_python_example_gets_what_shaderctl_gets(self) -> None:
        self.call(self.prefix / "bin/shaderctl", "stats")
        socket = next(path for path in self.folder.glob("shaderd-*/*") if path.is_socket())
        shader = BUILD / "spirv" / "service_specs.spv"
        self.assertIn("compiled", self.call(sys.executable, self.find("client.py"), socket, shader, "python.zst"))
        self.call(self.prefix / "bin/shaderctl", "compile", shader, "-o", "ctl.zst")
        self.assertEqual((self.folder / "python.zst").read_bytes(), (self.folder / "ctl.zst").read_bytes())

    def test_the_manual_has_every_option_and_command(self) -> None:
        for program in "shaderd", "shaderctl":
            page = self.find(f"{program}.1").read_text().replace("\\-", "-")
            help_text = self.call(self.prefix / "bin" / program, "--help")
            for option in re.findall(r"^  (?:-., )?(--\S+)", help_text, re.MULTILINE):
                self.assertIn(f"{option}\\fR", page)
            for command in re.findall(r"^shaderctl .*", help_text, re.MULTILINE):
                self.assertIn(f".SS {command}\n", page)

    def complete(self, line: str) -> list[str]:
        script = ('. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '_shaderd "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
        return self.call("bash", "-c", script, self.find("shaderctl", "share"), *line.split(" "),
                         PATH=f"{self.prefix}/bin:{os.environ['PATH']}").split()

    def test_bash_completes_commands_options_and_values(self) -> None:
        for line, want in {"shaderctl ins": ["inspect"],
                           "shaderctl --server unix:x comp": ["compile"],
                           "shaderctl compile --w": ["--wave"],
                           "shaderctl inspect --w": [],
                           "shaderctl compile --wave ": ["32", "64"],
                           "shaderctl compile --priority ": ["urgent", "normal", "background"],
                           "shaderctl warm --target gfx1101": ["gfx1101"],
                           "shaderctl compile --no-cache ": [],
                           "shaderctl cache ": ["stats", "verify", "clear"],
                           "shaderd --cache-d": ["--cache-dir"]}.items():
            self.assertEqual(self.complete(line), want, line)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "this is not Debian")
    def test_the_package_has_the_same_files_and_names_its_dependencies(self) -> None:
        self.call(CMAKE.with_name("cpack"), "--config", BUILD / "CPackConfig.cmake", "-B", self.folder / "package",
                  LD_LIBRARY_PATH="")
        (package,) = (self.folder / "package").glob("*.deb")
        self.assertRegex(self.call("dpkg-deb", "--field", package, "Depends"), "libmsgpack.*libuv1.*libzstd1")
        root = self.folder / "unpacked"
        self.call("dpkg-deb", "--extract", package, root)
        self.assertEqual({path.relative_to(root / "usr") for path in root.rglob("*") if path.is_file()},
                         {path.relative_to(self.prefix) for path in self.prefix.rglob("*") if path.is_file()})
        self.assertIn("ExecStart=/usr/bin/shaderd", (root / "usr/lib/systemd/system/shaderd.service").read_text())
        self.call(root / "usr/bin/shaderctl", "compile", SHADER, "-o", "from-deb.elf")
        self.call(root / "usr/bin/shaderctl", "verify", "from-deb.elf")
