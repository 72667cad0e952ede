"""A real sshd on loopback, with keys and settings of its own, behind a line that a test can cut."""

import contextlib
import getpass
import os
import select
import shlex
import shutil
import socket
import subprocess
import threading
from pathlib import Path

from harness import run, skip_without


def write_script(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


class SshServer:
    """Its `ssh`, in `folder/client`, takes every host's name to mean this server."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.home = folder / "home"
        self.cut_after: int | None = None  # bytes from the client, on the next connection
        self.sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin") or skip_without("sshd")
        if os.getuid() == 0 and not Path("/run/sshd").is_dir():
            skip_without("the folder /run/sshd, which sshd needs as root")
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        for key in ("host_key", "user_key"):
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        self.configure_server()
        self.configure_client()
        threading.Thread(target=self.accept, daemon=True).start()

    def configure_server(self) -> None:
        self.home.mkdir()
        variables = {"HOME": self.home, "PATH": f"{self.home}/bin:/usr/bin:/bin"}
        variables |= {name: value for name, value in os.environ.items() if name == "VK_DRIVER_FILES"}
        (self.folder / "sshd_config").write_text(f"""
            HostKey "{self.folder}/host_key"
            AuthorizedKeysFile "{self.folder}/user_key.pub"
            AuthenticationMethods publickey
            AllowUsers {getpass.getuser()}
            StrictModes no
            PermitUserRC no
            LogLevel ERROR
            SetEnv {" ".join(f'"{name}={value}"' for name, value in variables.items())}
        """)

    def configure_client(self) -> None:
        (self.folder / "known_hosts").write_text(f"box {(self.folder / 'host_key.pub').read_text()}")
        (self.folder / "ssh_config").write_text(f"""
            Host *
              HostName 127.0.0.1
              Port {self.port}
              HostKeyAlias box
              IdentityFile "{self.folder}/user_key"
              IdentitiesOnly yes
              IdentityAgent none
              UserKnownHostsFile "{self.folder}/known_hosts"
              GlobalKnownHostsFile /dev/null
              KexAlgorithms curve25519-sha256
              RequestTTY force
        """)
        ssh = [shutil.which("ssh") or skip_without("ssh"), "-F", str(self.folder / "ssh_config")]
        write_script(self.folder / "client/ssh", f'exec {shlex.join(ssh)} "$@"')

    def accept(self) -> None:
        while True:
            client, _ = self.listener.accept()
            threading.Thread(target=self.serve, args=(client, self.cut_after), daemon=True).start()

    def serve(self, client: socket.socket, budget: int | None) -> None:
        ours, theirs = socket.socketpair()
        command = [self.sshd, "-i", "-f", f"{self.folder}/sshd_config", "-E", f"{self.folder}/sshd.log"]
        with theirs:
            sshd = subprocess.Popen(command, stdin=theirs.fileno(), stdout=theirs.fileno())
        with client, ours, contextlib.suppress(ConnectionError):
            while budget is None or budget > 0:
                source = select.select([client, ours], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    break
                (ours if source is client else client).sendall(data)
                if budget is not None and source is client:
                    budget -= len(data)
        sshd.wait()
