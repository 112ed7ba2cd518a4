"""Telling one build of the package from another."""

import hashlib
from functools import cache
from pathlib import Path

import jre_core


@cache
def code_digest() -> str:
    """A hash of the source, since installs from git can differ under one version number."""
    digest = hashlib.sha256()
    for package in Path(jre_core.__file__).parent, Path(__file__).parent:
        for path in sorted(package.rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
