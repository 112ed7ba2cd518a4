import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["JRE_RETRY_SECONDS"] = "0.01"
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
os.environ["no_proxy"] = "127.0.0.1,localhost"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("JRE_DATA"):
        pytest.skip("JRE_DATA is not set")
    return Path(os.environ["JRE_DATA"]).resolve()


@pytest.fixture(scope="session")
def extractor():
    import jre_core

    return jre_core.load(device="cpu")


@dataclass
class Ran:
    status: int
    stdout: str
    stderr: str

    @property
    def summary(self):
        return json.loads(self.stdout)


@pytest.fixture
def jre(capsys):
    """The command, run in this process with an in-process worker."""
    from tests.support.commands import run_in_process

    def run(*arguments):
        capsys.readouterr()
        status = run_in_process(*arguments)
        return Ran(status, *capsys.readouterr())

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
