"""A certificate authority of the test's own."""

from pathlib import Path

from .process import run

NEW_KEY = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2")


class Authority:
    """Clients trust it when `variables` are in their environment."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.certificate, self._key = folder / "authority.pem", folder / "authority.key"
        self.variables = {"SSL_CERT_FILE": str(self.certificate)}
        run(["openssl", "req", "-x509", *NEW_KEY, "-subj", "/CN=Test authority",
             "-out", self.certificate, "-keyout", self._key])

    def issue(self, name: str) -> tuple[Path, Path]:
        """The files of a certificate for 127.0.0.1, and of its key."""
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        run(["openssl", "req", "-x509", *NEW_KEY, "-subj", f"/CN={name}",
             "-CA", self.certificate, "-CAkey", self._key, "-out", certificate, "-keyout", key,
             "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"])
        return certificate, key
