"""The systemd unit of docs/deployment.md, with this test in the place of systemd."""

import os
import socket
import sys
import tempfile
from configparser import ConfigParser

import requests

from tests.serving import PATIENCE_S, Server, deployment_block, deployment_settings, is_gone, wait_for


def test_the_unit_reports_that_it_is_ready_and_stops_cleanly(home):
    unit = ConfigParser()
    unit.read_string(deployment_block("systemd"))
    service = unit["Service"]
    assert (service["Type"], service["KillMode"]) == ("notify", "mixed")
    command = service["ExecStart"].replace("/opt/gicast", sys.prefix).split()

    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"{short}/notify")
        manager.settimeout(PATIENCE_S)
        with Server(home, command, NOTIFY_SOCKET=manager.getsockname(), **deployment_settings(home)) as server:
            assert b"READY=1" in manager.recv(4096).split()
            assert requests.get(f"{server.url}/_dash-layout").status_code == 401
            wait_for(lambda: server.health()["worker"] == "alive", "the worker")
            processes = server.processes()
            server.process.terminate()  # to the main process alone, as KillMode=mixed does
            assert server.process.wait(PATIENCE_S) == os.EX_OK  # or Restart=on-failure would start it again
            assert all(map(is_gone, processes))
