"""A one-node SLURM of the tests' own, on the loopback interface.

Run with `pytest tests/slurm`, as root, with Debian's slurmctld, slurmd, slurm-client and munge.
"""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from sweep_tools import LOOPBACK, wait_for


def _free_port():
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return probe.getsockname()[1]


def _configuration(folder, host):
    settings = {
        "ClusterName": "ecosim",
        "SlurmctldHost": f"{host}({LOOPBACK})",
        "SlurmctldPort": _free_port(),
        "SlurmdPort": _free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.sock",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "NodeName": f"node NodeHostname={host} NodeAddr={LOOPBACK} CPUs=2 RealMemory=8000",
        "PartitionName": "all Nodes=node Default=YES State=UP",
    }
    return "".join(f"{name}={value}\n" for name, value in settings.items())


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


@pytest.fixture(scope="session")
def slurm():
    """Yields a function that runs one of SLURM's commands and returns what it prints."""
    host = socket.gethostname().partition(".")[0]
    assert os.geteuid() == 0, "SLURM's daemons need root"
    assert shutil.which("slurmctld"), "install slurmctld, slurmd, slurm-client and munge"
    assert socket.gethostbyname(host) == LOOPBACK, f"{host} must resolve to {LOOPBACK}"
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def daemon(*command):
            log = stack.enter_context((folder / f"{command[0]}.log").open("w"))
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.terminate)

        for name in ("state", "spool"):
            (folder / name).mkdir()
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(secrets.token_bytes(1024))
        (folder / "slurm.conf").write_text(_configuration(folder, host))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", str(folder / "slurm.conf"))
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        daemon("munged", "-F", "-f", *(f"--{name}={folder}/munge.{end}" for name, end in files.items()))
        wait_for((folder / "munge.sock").exists)
        daemon("slurmctld", "-D")
        daemon("slurmd", "-D", "-N", "node")
        wait_for(lambda: _output("sinfo", "--noheader", "--format=%T") == "idle")
        yield _output
        _output("scancel", "--partition=all")
        wait_for(lambda: not _output("squeue", "--noheader"))
