"""TLS, credentials, the documented permissions, and results that are wrong."""

import base64
import binascii
import hashlib
import json
import struct
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

import msgpack

from credentials import Authority
from farming import FarmTest, variants
from harness import by_digest, shader, variant, wait_until
from peers import Nats, Proxy, result_head, result_subject

CONFIG = Path(__file__).parents[2] / "docs" / "examples" / "farm" / "broker.conf"


class Nkey:
    """A NATS key pair, which is Ed25519."""

    OPERATOR, SEED, ACCOUNT, USER = (index << 3 for index in (14, 18, 0, 20))

    def __init__(self, kind: int, path: Path) -> None:
        self.path = path
        self.openssl("genpkey", "-algorithm", "ed25519", "-out", path)
        self.public = self.encode(bytes([kind]) + self.openssl("pkey", "-in", path, "-pubout", "-outform", "DER")[-32:])
        private = self.openssl("pkey", "-in", path, "-outform", "DER")[-32:]
        self.seed = self.encode(bytes([self.SEED | kind >> 5, (kind & 31) << 3]) + private)

    @staticmethod
    def openssl(*words: str | Path) -> bytes:
        return subprocess.check_output(["openssl", *words])

    @staticmethod
    def encode(data: bytes) -> str:
        return base64.b32encode(data + struct.pack("<H", binascii.crc_hqx(data, 0))).decode().rstrip("=")

    def issue(self, subject: "Nkey", **claims: Any) -> str:
        def encode(data: bytes) -> str:
            return base64.urlsafe_b64encode(data).decode().rstrip("=")

        body = {"iat": 1, "iss": self.public, "sub": subject.public, "nats": {"version": 2, **claims}}
        text = ".".join(encode(json.dumps(part).encode()) for part in ({"typ": "JWT", "alg": "ed25519-nkey"}, body))
        self.path.with_suffix(".in").write_text(text)
        signature = self.openssl("pkeyutl", "-sign", "-rawin", "-inkey", self.path, "-in", self.path.with_suffix(".in"))
        return f"{text}.{encode(signature)}"


class Access(FarmTest):
    def test_under_the_documented_config_only_nodes_write_results(self) -> None:
        authority = Authority(self.site.folder / "ca")
        certificate, key = authority.issue("broker", "serverAuth")
        broker = self.site.broker(CONFIG.read_text(), {
            "FARM_STORE": f'"{self.site.folder}"', "FARM_CERT": f'"{certificate}"', "FARM_KEY": f'"{key}"',
            "FARM_NODE_PASSWORD": "oak-secret", "FARM_SUBMITTER_PASSWORD": "yew-secret"})
        trust = "--farm-ca", str(authority.certificate)
        as_node, as_submitter = (f"tls://{login}@127.0.0.1:{broker.port}"
                                 for login in ("node:oak-secret", "submitter:yew-secret"))
        early = self.site.submitter(as_submitter, *trust)
        self.assert_runs(early, variants(1), "compiled")
        self.assertIn("the farm has no node", early.log)

        node = self.site.node(as_node, "ash", *trust)
        daemon = self.site.submitter(as_submitter, *trust, "--require-farm")
        results = self.assert_runs(daemon, variants(40), "farm")
        self.assertEqual(daemon.status()["results"]["messages"], 40)
        self.assertNotIn("secret", daemon.log + node.log + daemon.shaderctl("farm", "status"))
        self.assertNotIn("Violation", broker.log)

        self.assertIn("Permissions Violation", daemon.shaderctl("farm", "purge", "--node", "ash", status=1))
        pretender = self.site.submitter(as_submitter, *trust, "--farm-node")
        pretender.await_log("cannot set up the streams: .*Permissions Violation")

        nats = self.enterContext(closing(Nats(broker.port, authority.context(None), user="submitter",
                                              **{"pass": "yew-secret"})))
        target = result_subject(results[0]["key"])
        head = msgpack.packb(result_head(results[0]["key"], b"wrong", "ash"))
        nats.publish(target, head)
        nats.flush()
        self.assertIn("Permissions Violation", nats.errors[0])

        # Permissions do not cover where an answer goes. The accounts keep it from the results.
        nats.subscribe(target)
        nats.request("shaderd.v1.module.0.0", head)
        nats.publish("$JS.API.DIRECT.GET.SHADERD_V1_MODULES.shaderd.v1.module.0.0", reply=target)
        self.assertEqual(nats.receive().body, head)
        self.assertEqual(nats.stream("RESULTS")["last_seq"], 40)
        self.assertEqual(node.shaderctl("farm", "purge", "--node", "ash"), "removed 40\n")

    def test_tls_checks_both_ends(self) -> None:
        authority, stranger = Authority(self.site.folder / "ca"), Authority(self.site.folder / "stranger")
        certificate, key = authority.issue("broker", "serverAuth")
        broker = self.site.broker(f'tls {{cert_file: "{certificate}", key_file: "{key}", '
                                  f'ca_file: "{authority.certificate}", verify: true}}')
        url = f"tls://127.0.0.1:{broker.port}"
        certificate, key = authority.issue("ash")
        trust, identity = ("--farm-ca", str(authority.certificate)), ("--farm-cert", certificate, "--farm-key", key)
        self.assert_runs(self.site.node(url, "ash", *trust, *identity, "--require-farm"), variants(2), "farm")

        alias = self.enterContext(closing(Proxy(broker.port, "127.0.0.2")))
        for flags, cause in (([url, *trust], ""), ([url, *identity], "SSL"),
                             ([url, *identity, "--farm-ca", str(stranger.certificate)], "SSL"),
                             ([alias.url, *trust, *identity], "mismatch"),
                             ([self.site.broker().url.replace("nats:", "tls:")], "(?i:secure)")):
            daemon = self.site.submitter(*flags)
            self.assertRegex(daemon.shaderctl("farm", "status", status=1), f"cannot connect .*{cause}")
            daemon.stop()

    def test_a_credentials_file_logs_in(self) -> None:
        operator, system, account, user, stranger = (
            Nkey(kind, self.site.folder / f"key{i}")
            for i, kind in enumerate((Nkey.OPERATOR, Nkey.ACCOUNT, Nkey.ACCOUNT, Nkey.USER, Nkey.USER)))
        free = dict.fromkeys(("subs", "data", "payload"), -1)
        limits = {**free, "conn": -1, "mem_storage": -1, "disk_storage": -1, "streams": -1, "consumer": -1}
        broker = self.site.broker(
            f'operator: "{operator.issue(operator, type="operator")}"\nsystem_account: {system.public}\n'
            f'resolver: MEMORY\nresolver_preload: {{{system.public}: "{operator.issue(system, type="account")}"\n'
            f'{account.public}: "{operator.issue(account, type="account", limits=limits)}"}}\n')

        def config_with(seed: str) -> tuple[str, str]:
            (self.site.folder / "user.creds").write_text(
                f"-----BEGIN NATS USER JWT-----\n{account.issue(user, type='user', **free)}\n"
                f"------END NATS USER JWT------\n\n-----BEGIN USER NKEY SEED-----\n{seed}\n"
                "------END USER NKEY SEED------\n")
            (self.site.folder / "config").write_text(
                f"farm = {broker.url}\nfarm-credentials = user.creds\nfarm-node = yes\nrequire-farm = true\n")
            return "--config", str(self.site.folder / "config")

        self.assert_runs(self.site.daemon(*config_with(user.seed)), variants(2), "farm")
        refused = self.site.daemon(*config_with(stranger.seed))
        self.assertIn("Authorization", refused.shaderctl("farm", "status", status=1))


class Checks(FarmTest):
    def setUp(self) -> None:
        super().setUp()
        self.broker = self.site.broker()
        self.node = self.site.node(self.broker.url, "ash")
        self.nats = self.enterContext(closing(Nats(self.broker.port)))

    def test_the_chosen_share_is_checked(self) -> None:
        for percent, least, most in ((100, 200, 200), (0, 0, 0), (50, 50, 150)):  # seven standard deviations
            daemon = self.site.submitter(self.broker.url, "--farm-check", str(percent))
            self.assertEqual({result["source"] for result in daemon.run(variants(200))}, {"farm"})
            figures = daemon.stats()
            self.assertIn(figures["farm_checks"], range(least, most + 1))
            self.assertEqual((figures["farm_mismatches"], figures["compiles"]), (0, 0))

    def test_a_wrong_node_is_named_and_then_always_checked(self) -> None:
        results = self.site.submitter(self.broker.url).run(variants(60))
        for result in results:
            self.nats.write_result(result["key"], result_head(result["key"], results[0]["binary"] + b"!", "elm"))

        daemon = self.site.submitter(self.broker.url, "--farm-check", "50")
        caught = next(i for i in range(40) if daemon.run([variant(i)])[0]["source"] == "compiled")
        self.assertIn(f"node elm gave a wrong result for key {results[caught]['key'].hex()}", daemon.log)
        self.assert_runs(daemon, variants(20, 40), "compiled")
        self.assertEqual(daemon.stats()["farm_mismatches"], 21)

    def test_a_damaged_or_misplaced_result_is_a_miss(self) -> None:
        results = self.site.submitter(self.broker.url).run(variants(4))
        heads = [self.nats.read_result(result["key"]) for result in results]
        endless = {**heads[3], "data": None, "size": 1 << 62, "chunk_size": 4096}
        for result, head in zip(results, ({**heads[0], "data": b"damaged"}, heads[0], {**heads[2], "node": "a\nb"},
                                          endless)):
            self.nats.write_result(result["key"], head)
        self.assert_runs(self.site.submitter(self.broker.url, "--require-farm"), variants(4), "farm")
        self.assertEqual(self.node.stats()["compiles"], 8)

    def test_a_submitter_cannot_choose_the_key(self) -> None:
        daemon = self.site.submitter(self.broker.url)
        daemon.run(variants(1))
        key = hashlib.sha256(shader("specs")).digest()
        call = msgpack.packb([0, 0, "compile", [by_digest(variant(1))]])
        self.nats.subscribe("shaderd.v1.report.test")
        self.nats.publish(f"shaderd.v1.job.{daemon.status()['compiler'].replace('.', '_')}",
                          msgpack.packb({"submitter": "test", "batch": 1, "requests": [{"key": key, "call": call}]}))
        self.assertIn("another key", msgpack.unpackb(self.nats.receive().body)["verdicts"][0]["message"])
        wait_until(lambda: not daemon.status()["backlog"])
        self.assertEqual(self.nats.stream("RESULTS")["last_seq"], 1)
