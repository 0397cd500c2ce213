"""The secret key, and the keyed hashes and encryption that derive from it."""

import hashlib
import json
import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from filelock import FileLock
from platformdirs import user_config_path

from ragtrail.common.errors import UsageError
from ragtrail.common.files import write_atomically


def key_file() -> Path:
    return Path(os.environ.get("RAGTRAIL_KEY_FILE") or user_config_path("ragtrail") / "key")


class Keys:
    def __init__(self, secret: str) -> None:
        self._root = hashlib.sha256(secret.encode()).digest()
        self._cipher = AESGCM(bytes.fromhex(self.digest("encryption", size=32)))

    @classmethod
    def load(cls, *, create: bool) -> "Keys":
        """The key comes from RAGTRAIL_KEY or the user's key file: never from the state folder, which it protects."""
        secret, path = os.environ.get("RAGTRAIL_KEY"), key_file()
        if not secret and not path.exists():
            if not create:
                raise UsageError(f"The key of this knowledge base is missing; restore {path} or set RAGTRAIL_KEY.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    write_atomically(path, f"{secrets.token_urlsafe(32)}\n".encode(), private=True)
        secret = (secret or path.read_text(encoding="utf-8-sig")).strip()
        if len(secret) < 16:
            raise UsageError("The key is too short; use at least 16 random characters (`openssl rand -hex 32`).")
        return cls(secret)

    def digest(self, purpose: str, *parts: str | bytes, size: int = 16) -> str:
        """A keyed hash in hexadecimal: without the key, a guessed input cannot be confirmed."""
        state = hashlib.blake2b(key=self._root, person=purpose.encode(), digest_size=size)
        for part in parts:
            data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
            state.update(len(data).to_bytes(8))
            state.update(data)
        return state.hexdigest()

    def seal(self, text: str) -> bytes:
        nonce = os.urandom(12)
        return nonce + self._cipher.encrypt(nonce, text.encode(errors="surrogatepass"), None)

    def unseal(self, sealed: bytes) -> str:
        return self._cipher.decrypt(sealed[:12], sealed[12:], None).decode(errors="surrogatepass")

    def seal_values(self, values: Mapping[str, str]) -> bytes | None:
        """What some pseudonyms stand for, as a person typed it."""
        return self.seal(json.dumps(values)) if values else None

    def unseal_values(self, sealed: bytes | None) -> dict[str, str]:
        return dict(json.loads(self.unseal(sealed))) if sealed else {}
