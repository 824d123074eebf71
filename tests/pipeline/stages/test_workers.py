"""Several workers, with a real luigid, and faults."""

import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest
import requests
import torch

from gem.runtime.device import share_cores
from pipeline.stages.workers import WorkerSlot
from tests.support import Commands, files, wait_for

COUNT = ("--preset", "paper", "--seed", 7, "--count")
MANY = 45


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """The run folder and the cache of a single worker."""
    folder = tmp_path_factory.mktemp("undisturbed")
    return Commands(folder, folder / "cache").generate(*COUNT, MANY), folder / "cache"


@pytest.fixture
def prepared(undisturbed, tmp_path):
    """Commands whose cache has all but the shards."""
    for stage in ("corpora", "models"):
        shutil.copytree(undisturbed[1] / stage, tmp_path / "cache" / stage, copy_function=os.link)
    return Commands(tmp_path, tmp_path / "cache")


@pytest.fixture
def luigid(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    state = ["--state-path", tmp_path / "state", "--address", "127.0.0.1", "--port", str(port)]
    scheduler = subprocess.Popen([Path(sys.executable).parent / "luigid", *state], stderr=subprocess.DEVNULL)
    wait_for(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
    yield f"http://127.0.0.1:{port}"
    scheduler.kill()
    scheduler.wait()


def finished(luigi, process):
    printed, errors = process.communicate(timeout=400)
    assert process.returncode == 0, errors
    return luigi.run_folder(printed)


def generated(luigid):
    """Each shard that luigid was told of, and the command that made it."""

    def ask(method, **data):
        return requests.get(f"{luigid}/api/{method}", {"data": json.dumps(data)}, timeout=60).json()["response"]

    messages = {name: ask("get_task_status_message", task_id=name)["statusMessage"] for name in ask("graph")}
    return [
        (shard, name.rpartition("_")[2])
        for name, text in messages.items()
        for shard in re.findall(r"-\d{5}-", text or "")
    ]


def test_two_commands_share_shards_through_luigid_and_one_may_be_killed(prepared, undisturbed, luigid):
    one, other = (prepared.start("GenerateClaims", *COUNT, MANY, "--scheduler-url", luigid) for _ in range(2))
    wait_for(lambda: len({command for _, command in generated(luigid)}) == 2)
    one.kill()
    one.communicate()
    run = finished(prepared, other)
    assert (run.name, files(run)) == (undisturbed[0].name, files(undisturbed[0]))
    assert set(Counter(shard for shard, _ in generated(luigid)).values()) == {1}


def test_two_workers_give_one_workers_claims_beside_another_run(prepared, undisturbed):
    beside = prepared.start("GenerateClaims", *COUNT, 3, "--out", "beside")
    run = finished(prepared, prepared.start("GenerateClaims", *COUNT, MANY, "--workers", 2))
    assert files(run) == files(undisturbed[0])
    smaller = (finished(prepared, beside) / "claims.jsonl").read_bytes()
    assert smaller.count(b"\n") == 3
    assert (run / "claims.jsonl").read_bytes().startswith(smaller)


def test_workers_on_a_machine_divide_its_cores(tmp_path):
    slot, cores = WorkerSlot(tmp_path), torch.get_num_threads()
    try:
        with slot.occupied():
            with WorkerSlot(tmp_path).occupied():
                slot.take_share()
                assert (slot.workers(), torch.get_num_threads()) == (2, max(1, cores // 2))
            assert slot.workers() == 1
    finally:
        share_cores(1)
    assert torch.get_num_threads() == cores


def _reference(undisturbed, tmp_path):
    return Commands(tmp_path, undisturbed[1]).generate(*COUNT, 4, "--out", "whole")


def test_a_run_killed_in_each_stage_ends_with_the_same_files(undisturbed, tmp_path):
    cache, chance, killed = tmp_path / "cache", random.Random(0), 0
    luigi = Commands(tmp_path, cache)
    stages = ["index.sqlite", ".loads", "search", "vocabulary.sqlite", "claims.json"]
    for stage in [*stages, "runs-????????????"]:
        process = luigi.start("GenerateClaims", *COUNT, 4)
        wait_for(lambda p=process, s=stage: p.poll() is not None or any(cache.glob(f"locks/*{s}")), 0.002)
        time.sleep(chance.uniform(0, 1 if stage in (".loads", "claims.json") else 0.02))
        process.kill()
        process.communicate()
        killed += process.returncode == -signal.SIGKILL
    assert killed >= len(stages)
    assert files(luigi.generate(*COUNT, 4)) == files(_reference(undisturbed, tmp_path))
    assert list(tmp_path.rglob("*.partial*")) == []


def test_a_full_disk_gets_a_message_and_loses_nothing(undisturbed, tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if not shutil.which("mount") or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8k", "tmpfs", disk]).returncode:
        pytest.skip("needs the right to mount a tmpfs")

    def leave(kilobytes):
        size = shutil.disk_usage(disk).used // 1024 + kilobytes
        subprocess.run(["mount", "-o", f"remount,size={size}k", disk], check=True)

    luigi, arguments = Commands(tmp_path, disk / "cache"), (*COUNT, 4, "--out", disk / "runs")
    try:
        # Too little room for each stage in turn; then the stage is given, so that the next one meets the full disk.
        for written in ("index", "search", "vocabulary", "shards"):
            leave(4 if written == "shards" else 20)
            errors = luigi.fails("GenerateClaims", *arguments)
            assert written in errors
            assert "full" in errors or "No space left" in errors
            leave(5000)
            for path in undisturbed[1].glob("*/*"):
                copy = disk / "cache" / path.relative_to(undisturbed[1])
                if written in str(copy.relative_to(disk)) and path.parent.name in ("corpora", "models", "shards"):
                    copy.exists() or copy.symlink_to(path)
        leave(30)
        assert "No space left" in luigi.fails("GenerateClaims", *arguments)
        assert list((disk / "runs").iterdir()) == []
        leave(5000)
        assert files(luigi.generate(*arguments)) == files(_reference(undisturbed, tmp_path))
    finally:
        subprocess.run(["umount", disk], check=True)
