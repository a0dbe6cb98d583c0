"""Certificates and their keys, made by openssl."""

import subprocess

from tests.support.tools import tool


def issue(folder, name, *flags, subject=None, valid_for="IP:127.0.0.1"):
    """Writes NAME.pem and NAME.key. The certificate is self-signed unless the flags name an authority."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
    names = ["-subj", f"/CN={subject or name}", "-addext", f"subjectAltName={valid_for}"]
    command = [tool("openssl"), "req", "-x509", *key, *names, *flags, "-out", f"{name}.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


def tls_flags(folder, *, mutual=False):
    """With `mutual`, the server admits only the holder of client.key."""
    identity = "--tls-cert", folder / "server.pem", "--tls-key", folder / "server.key"
    return (*identity, "--tls-client-ca", folder / "client.pem") if mutual else identity
