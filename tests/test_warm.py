"""Jobs that are forked from a process with the libraries loaded."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.conftest import ROOT
from workflow.wiring.warm import FOLDER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs are forked on Linux alone")

SERVER = """
import os, sys, time
from workflow.wiring import warm

def job(arguments):
    print(os.getpid(), os.environ["WORD"], "wave" in sys.modules, flush=True)
    time.sleep(float(arguments[0]))
    return 3

warm.LIBRARIES = ["wave"]
warm.serve(job)
"""
CLIENT = "import sys; from workflow.wiring import warm; sys.exit(warm.delegate(sys.argv[1:]) or 7)"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("w")
    shared = {"cwd": ROOT, "text": True, "stdout": subprocess.PIPE}
    environment = os.environ | {FOLDER: str(folder)}

    def start(seconds, **options):
        command = [sys.executable, "-c", CLIENT, str(seconds)]
        return subprocess.Popen(command, env=environment | {"WORD": "mine"}, **shared, **options)

    with subprocess.Popen([sys.executable, "-c", SERVER], env=environment, **shared) as server:
        try:
            wait_for(lambda: any(folder.iterdir()))
            yield start
        finally:
            server.terminate()


def test_a_fork_has_the_libraries_and_the_jobs_variables_output_and_status(client):
    job = client(0)
    assert job.communicate()[0].split()[1:] == ["mine", "True"] and job.returncode == 3


def test_a_job_of_another_session_runs_by_itself(client):
    job = client(0, start_new_session=True)
    assert job.communicate()[0] == "" and job.returncode == 7


def test_a_fork_and_its_job_end_together(client):
    with client(600) as job:
        fork = int(job.stdout.readline().split()[0])
        job.kill()
    wait_for(lambda: not psutil.pid_exists(fork))
    with client(600, stderr=subprocess.PIPE) as job:
        psutil.Process(int(job.stdout.readline().split()[0])).kill()
        assert "the job was killed" in job.communicate()[1] and job.returncode == 1
