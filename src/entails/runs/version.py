"""Which entails this is, more exactly than its version number says."""

import hashlib
from functools import cache

import entails
from entails.core.resources import DATA


@cache
def exact_version() -> str:
    """The version, with a hash of the code and the lexicons. Judges have their own fingerprint."""
    package, digest = DATA.parent, hashlib.sha256()
    files = [*package.rglob("*.py"), *(path for path in DATA.glob("[!.]*") if path.is_file())]
    for name in sorted(path.relative_to(package).as_posix() for path in files):
        content = (package / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(f"{name} {len(content)}\n".encode() + content)
    return f"{entails.__version__}+{digest.hexdigest()[:12]}"
