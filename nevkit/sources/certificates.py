"""The certificates that downloads and the model client trust."""

import os
import ssl

import certifi


def trusted_certificates() -> ssl.SSLContext:
    """Those that the environment names, else Mozilla's: Python's list is empty on some systems."""
    file, folder = (os.environ.get(name) or None for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"))
    file = file if file or folder else certifi.where()
    return ssl.create_default_context(cafile=file, capath=folder)
