"""Local jobs start as forks of one process that has the libraries loaded: importing them costs more
than many a fit. The project's own code is still loaded afresh by each job.

A job that finds no such process, as on a cluster or in a conda environment, runs by itself.
"""

import gc
import json
import os
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path

LIBRARIES = ("torch.optim.adam", "aeon.clustering", "sklearn.metrics", "matplotlib.figure", "tqdm")
FOLDER = "DTC_WARM_FOLDER"

Job = Callable[[list[str]], int]  # from arguments to an exit status


def start(environment: dict[str, str]) -> None:
    """Start the process. It ends when this one does."""
    if sys.platform == "linux":  # elsewhere, forking is not safe once these libraries are loaded
        os.environ[FOLDER] = tempfile.mkdtemp(prefix="dtc-")  # which only this user can enter
        command = [sys.executable, "-P", "-m", "workflow.wiring.run_step"]
        quiet = subprocess.DEVNULL
        subprocess.Popen(command, env=os.environ | environment, stdout=quiet, stderr=quiet)


def delegate(arguments: list[str]) -> int | None:
    """Have a fork run the job, and return its exit status. None means that there is no process."""
    with socket.socket(socket.AF_UNIX) as connection:
        if not os.environ.get(FOLDER) or connection.connect_ex(_address()):
            return None
        socket.send_fds(connection, [b"\n"], [sys.stdout.fileno()])
        connection.sendall(json.dumps([arguments, dict(os.environ)]).encode() + b"\n")
        if not (status := connection.recv(1)):
            sys.exit("Error: the job was killed, perhaps for lack of memory")
        return status[0]


def serve(job: Job) -> None:
    parent = os.getppid()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            (output,) = socket.recv_fds(self.request, 1, 1)[1]
            for stream in (sys.stdout, sys.stderr):
                os.dup2(output, stream.fileno())
            arguments, environment = json.loads(self.rfile.readline())
            os.environ.clear()
            os.environ.update(environment)
            threading.Thread(target=self.end_with_client, daemon=True).start()
            self.wfile.write(bytes([job(arguments)]))

        def end_with_client(self) -> None:
            with suppress(OSError):
                self.request.recv(1)
            os._exit(1)

    class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
        max_children = request_queue_size = 4096  # Snakemake decides how many jobs run at once
        block_on_close = False

        def verify_request(self, *_: object) -> bool:
            for library in LIBRARIES:  # not sooner, since a run may have no local job for it
                import_module(library)
            gc.freeze()
            return True

        def service_actions(self) -> None:
            super().service_actions()
            if os.getppid() != parent:
                sys.exit()

    try:
        with Server(_address(), Handler) as server:
            server.serve_forever()
    finally:
        Path(_address()).unlink(missing_ok=True)
        Path(os.environ[FOLDER]).rmdir()


def _address() -> str:
    """A job of another login session (a cluster's) or of another Python finds nothing here."""
    return f"{os.environ[FOLDER]}/{os.getsid(0)}-{zlib.crc32(os.fsencode(sys.prefix))}"
