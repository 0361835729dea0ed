"""The released version, built from git's history."""

import fcntl
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from .process import ROOT, run

COMMIT = "4390ab1"
BUILD_SECONDS = 1800


@dataclass
class Release:
    source: Path

    @property
    def build(self) -> Path:
        return self.source / "build"

    @property
    def client(self) -> list[Path]:
        return [self.build / "bin" / "scenesync"]

    @property
    def server(self) -> Path:
        return self.build / "bin" / "scenesyncd"


def _build(release: Release) -> None:
    archive = run(["git", "archive", COMMIT], cwd=ROOT, code=None) if shutil.which("git") else None
    if not archive or archive.code != 0:
        pytest.skip(f"this copy lacks the history back to the release, {COMMIT}; "
                    "`git fetch --unshallow` brings it")
    release.source.mkdir(exist_ok=True)
    run(["tar", "-x", "-C", release.source], stdin=archive.raw)
    run(["cmake", "-S", release.source, "-B", release.build, "-G", "Ninja",
         "-DCMAKE_BUILD_TYPE=Debug", "-DCMAKE_C_FLAGS_DEBUG=-w"], timeout=BUILD_SECONDS)
    run(["cmake", "--build", release.build], timeout=BUILD_SECONDS)


def built_release() -> Release:
    """Builds it once for all tests and later runs, in SCENESYNC_RELEASE or else build-release-*."""
    release = Release(Path(os.environ.get("SCENESYNC_RELEASE", ROOT / f"build-release-{COMMIT}")))
    built = release.source / "built"
    with open(__file__) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not built.exists():
            _build(release)
            built.touch()
    return release
