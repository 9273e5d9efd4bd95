"""Certificates for tests, made with the openssl program as docs/operations.md does it."""

import ssl
import subprocess
import time
from pathlib import Path


class Authority:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder, self.certificate = folder, folder / "ca.pem"
        self.new_key("ca", "-x509", "-out", "ca.pem")
        (folder / "index").touch()
        (folder / "ca.conf").write_text("[ca]\ndefault_ca = own\n[own]\ndatabase = index\nnew_certs_dir = .\n"
                                        "default_md = sha256\npolicy = any\ncopy_extensions = copy\n"
                                        "rand_serial = yes\n[any]\ncommonName = supplied\n")

    def openssl(self, *words: str) -> None:
        subprocess.run(["openssl", *words], cwd=self.folder, check=True, capture_output=True)

    def new_key(self, name: str, *words: str) -> None:
        self.openssl("req", "-new", "-newkey", "ed25519", "-noenc", "-keyout", f"{name}.key", "-subj", f"/CN={name}",
                     *words)

    def issue(self, name: str, usage: str = "clientAuth", seconds: tuple[int, int] = (-3600, 3600)) -> tuple[str, str]:
        """Returns the certificate and its key. `seconds` is its time of validity, from now."""
        start, end = (time.strftime("%Y%m%d%H%M%SZ", time.gmtime(time.time() + offset)) for offset in seconds)
        self.new_key(name, "-out", f"{name}.csr", "-addext", f"extendedKeyUsage={usage}",
                     "-addext", "subjectAltName=IP:127.0.0.1")
        self.openssl("ca", "-batch", "-config", "ca.conf", "-cert", "ca.pem", "-keyfile", "ca.key", "-startdate", start,
                     "-enddate", end, "-in", f"{name}.csr", "-out", f"{name}.pem")
        return str(self.folder / f"{name}.pem"), str(self.folder / f"{name}.key")

    def flags(self, identity: tuple[str, str]) -> list[str]:
        return ["--tls-cert", identity[0], "--tls-key", identity[1], "--tls-ca", str(self.certificate)]

    def context(self, identity: tuple[str, str] | None) -> ssl.SSLContext:
        context = ssl.create_default_context(cafile=self.certificate)
        if identity:
            context.load_cert_chain(*identity)
        return context
