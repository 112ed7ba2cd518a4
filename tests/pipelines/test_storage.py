"""Input and output on S3, against SeaweedFS on loopback."""

import json
import os
import shutil
import subprocess

import boto3
import pytest
from botocore.config import Config

from pipelines import storage
from pipelines.dataset import lock
from pipelines.errors import RunError
from pipelines.storage import Folder
from tests.support.commands import free_port, is_listening, tables, wait_for
from tests.support.medline import CHEESE, COUGH, article, deletion, publish


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    if not shutil.which("weed"):
        pytest.skip("the S3 tests need SeaweedFS (`weed`) on the PATH")
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    identity = {
        "name": "test",
        "credentials": [{"accessKey": "test", "secretKey": "test"}],
        "actions": ["Admin"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    ports = [
        f"-{part}.port{kind}={free_port()}"
        for part in ("master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    command = ["weed", "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", f"-dir={folder}", *ports]
    command += [
        f"-s3.port={port}",
        f"-s3.port.grpc={free_port()}",
        "-s3.port.iceberg=0",
        f"-s3.config={folder}/s3.json",
    ]
    command += ["-master.volumeSizeLimitMB=16", "-master.telemetry=false", "-master.peers=none"]
    environment = {
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    with (
        subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        try:
            for name, value in (environment | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}"}).items():
                patch.setenv(name, value)
            storage._filesystem.cache_clear()
            wait_for(lambda: server.poll() is not None or is_listening(port))
            client = boto3.client("s3", config=Config(retries={"max_attempts": 8}))
            client.create_bucket(Bucket="bucket")
            yield client
        finally:
            server.kill()


def downloaded(uri, target):
    for name in Folder(uri).files():
        Folder(str(target)).write(name, Folder(uri).read(name))
    return target


def test_s3_gives_the_local_tables(jre, s3, tmp_path):
    mirror = tmp_path / "mirror"
    publish(mirror, "baseline", 1, article(1, COUGH), article(2, COUGH))
    publish(mirror, "updatefiles", 2, article(3, CHEESE), deletion(2))
    for path in mirror.glob("*/*"):
        s3.upload_file(str(path), "bucket", f"mirror/{os.path.relpath(path, mirror)}")
    jre("sync", "--source", mirror, "-o", tmp_path / "local")

    assert jre("mine", "s3://bucket/mirror/base*/*.gz", "-o", "s3://bucket/out").status == 0
    assert jre("mine", "s3://bucket/mirror", "-o", "s3://bucket/out", "--json").summary["files_mined"] == 1
    assert tables(downloaded("s3://bucket/out", tmp_path / "remote")) == tables(tmp_path / "local")
    assert (
        jre("sync", "--source", "s3://bucket/mirror", "-o", "s3://bucket/out", "--json").summary[
            "files_mined"
        ]
        == 0
    )
    assert "not a jre dataset" in jre("mine", mirror, "-o", "s3://bucket/mirror").stderr


def test_a_lease_holds_while_it_beats_and_no_longer(s3, monkeypatch):
    monkeypatch.setattr(lock, "_HEARTBEAT_SECONDS", 0.05)
    out = Folder.at("s3://bucket/leased")
    with lock.locked(out) as check:
        with pytest.raises(RunError, match="another run"), lock.locked(out):
            pass
        check()

    monkeypatch.setattr(lock, "_SILENCE_OF_THE_DEAD", 0.2)
    monkeypatch.setattr(lock, "_HEARTBEAT_SECONDS", 2)
    out.write(lock.LOCK, b"a run that died")
    with lock.locked(out) as check:
        out.write(lock.LOCK, b"a run that took over")
        with pytest.raises(RunError, match="another run"):
            check()
