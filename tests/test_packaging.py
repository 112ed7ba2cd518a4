"""Installs that lack the checkout. They borrow this environment's dependencies, and fetch nothing."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support.commands import REPOSITORY, claims
from tests.support.medline import COUGH, article, write_xml


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_an_install_mines_from_elsewhere(tmp_path, kind):
    clone, environment = tmp_path / "clone", tmp_path / "a venv"
    ignored = shutil.ignore_patterns(".venv", ".git", "out", "work", "build", "*.egg-info", "*cache*")
    shutil.copytree(REPOSITORY, clone, ignore=ignored)
    if kind == "wheel":  # built from the source archive, so that both are checked
        run(sys.executable, "-m", "build", "--no-isolation", clone)
        (requirement,) = clone.glob("dist/*.whl")
    else:
        for command in "init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test":
            run("git", *command.split(), cwd=clone)
        requirement = f"git+{clone.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    (site_packages,) = environment.glob("lib/*/site-packages")
    (site_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    offline = "--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"
    run(environment / "bin" / "python", "-m", "pip", "install", *offline, requirement, cwd=tmp_path)
    shutil.rmtree(clone)

    source = write_xml(tmp_path / "a.xml", article(1, COUGH))
    run(environment / "bin" / "jre", "mine", source, "-o", "out", cwd=tmp_path)
    assert (site_packages / "jre_core" / "assets" / "ade" / "README.md").exists()
    assert claims(tmp_path / "out") == [("1", "captopril", "cough")]
