"""Requests that mean the same share a key, and no others do."""

import array

from harness import Map, ServiceTest, request, shader, spec


def with_specs(*specs: Map) -> Map:
    return request("specs", {"spec": list(specs)})


def byte_swapped(module: bytes) -> bytes:
    words = array.array("I", module)
    words.byteswap()
    return words.tobytes()


def meanings() -> list[list[Map]]:
    """Each list holds ways to say one thing."""
    module = shader("specs")
    return [
        [
            request("specs"),
            request("specs", {"wave": 32, "entry": "main", "spec": []}),
            request("specs", buffers="descriptor", emit="object", priority="urgent", cache=True),
            {"stages": [{"wave": 32, "spirv": module}], "target": "gfx1030"},
            request("specs", {"spirv": byte_swapped(module), "entry": "main"}),
            with_specs(spec(99, 5), spec(98, 5, "<Q")),
            with_specs(spec(0, 7), spec(1, 0), spec(2, -1, "<i"), spec(3, 1.5, "<f")),
        ],
        [with_specs(spec(0, 8), spec(2, 3)), with_specs(spec(2, 3), spec(1, 0), spec(0, 8))],
        [with_specs(spec(0, 3), spec(2, 8))],
        [with_specs(spec(0, 8))],
        [with_specs(spec(1, 1)), with_specs(spec(1, 2)), with_specs(spec(1, 1 << 31))],
        [with_specs(spec(3, 2, "<f")), request("specs", {"spirv": byte_swapped(module), "spec": [spec(3, 2, "<f")]})],
        [with_specs(spec(4, 1))],
        [with_specs(spec(4, 8))],
        [request("specs", {"wave": 64})],
        [request("specs", target="gfx1033")],
        [request("specs", emit="asm")],
        [request("plain")],
        [request("entries", {"entry": "first"})],
        [request("entries", {"entry": "second"})],
    ]


class Keys(ServiceTest):
    def test_each_meaning_has_one_key_and_compiles_once(self) -> None:
        client = self.start()
        keys, binaries = set(), set()
        for number, ways in enumerate(meanings()):
            first, *others = [client.compile(params) for params in ways]
            self.assertEqual(first["source"], "compiled", number)
            for way, other in enumerate(others, 1):
                self.assertEqual([other["source"], other["key"]], ["memory", first["key"]], (number, way))
            keys.add(first["key"])
            binaries.add(first["binary"])
        self.assertEqual([len(keys), len(binaries)], [len(meanings())] * 2)

    def test_each_way_would_compile_to_the_same_bytes(self) -> None:
        client = self.start()
        for number, ways in enumerate(meanings()):
            self.assertEqual(len({client.compile({**params, "cache": False})["binary"] for params in ways}), 1, number)

    def test_a_request_that_fails_does_not_hit_its_good_neighbour(self) -> None:
        client = self.start()
        for ways in meanings():
            client.compile(ways[0])
        for params in [
            request("specs", {"entry": "mai"}),
            request("specs", {"entry": "main2"}),
            request("specs", {"entry": ""}),
            request("entries"),
            with_specs(spec(0, 7, "<Q")),
            with_specs(spec(0, 7, "<H")),
            with_specs(spec(1, 0, "<B")),
            with_specs(spec(1, 1, "<B")),
            with_specs(spec(0, 7), spec(0, 7)),
            with_specs(spec(99, 1), spec(99, 2)),
        ]:
            with self.subTest({**params["stages"][0], "spirv": None}):
                self.assert_refused(client, params, "invalid_request")
        self.assert_refused(client, request("specs", buffers="pointer"), "unsupported")
        self.assert_refused(client, request("specs", {"spirv": shader("specs") + b"\0"}), "invalid_spirv")
