"""Starts Soundstage and emulate with the same repository, and loads either."""

import json
import re
import shlex
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from typing import Any

from .rig import CHECKOUT, TOOLS, Command, Failed, Rig

PEERS_NODE = TOOLS / "emulate/bin/node"
REPO = "/repos/octocat/app"
ISSUE = {"title": "It crashes", "body": "The steps to see it. " * 9 + "That is all"}


@dataclass
class Server:
    rig: Rig
    pid: int
    port: int
    start_ms: float
    tokens: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)

    def call(self, method: str, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self.tokens[0]}", "Content-Type": "application/json"}
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, json.dumps(body) if body else None, headers)
            response = connection.getresponse()
            if response.status >= 300:
                raise Failed(f"{method} {path}: {response.status} {response.read()!r}")
            return json.load(response)

    def load(self, path: str, body: object = None, seconds: int = 2) -> float:
        """Requests a second. With a body they are POSTs."""
        script = CHECKOUT / "bench/rotate.lua"
        wrk: Command = ["wrk", "-t1", "-c8", f"-d{seconds}s", "-s", script]
        env = {"TOKENS": " ".join(self.tokens)} | ({"BODY": json.dumps(body)} if body else {})
        said = self.rig.output([*wrk, f"http://127.0.0.1:{self.port}{path}"], env)
        rate = re.search(r"Requests/sec: *([\d.]+)", said)
        if rate is None or "Non-2xx" in said or "Socket errors" in said:
            raise Failed(said)
        return float(rate[1])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def answers(port: int) -> bool:
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        try:
            connection.request("GET", REPO)
        except ConnectionRefusedError:
            return False
        response = connection.getresponse()
        if json.load(response).get("full_name") != "octocat/app":
            raise Failed(f"the first answer was {response.status}, without the repository")
        return True


@contextmanager
def running(rig: Rig, command: Command) -> Iterator[Server]:
    port, started = free_port(), time.perf_counter()
    process = rig.start([*command, "--port", str(port)])
    try:
        while not answers(port):
            if process.poll() is not None:
                raise Failed(process.communicate()[0].decode(errors="replace"))
            time.sleep(0.0005)
        yield Server(rig, process.pid, port, (time.perf_counter() - started) * 1000)
    finally:
        if process.poll() is None:
            process.terminate()
            process.communicate()


def logins(users: int) -> list[str]:
    return ["octocat", *(f"user{number}" for number in range(1, users))]


@contextmanager
def ours(rig: Rig, users: int = 1, repo: object = None) -> Iterator[Server]:
    world = rig.write("world.yaml", {"users": logins(users), "repos": {"octocat/app": repo or {}}})
    file = rig.scratch / "github.env"
    with running(rig, [rig.soundstage, "serve", "--world", world, "--env-file", file]) as server:
        while not file.exists():
            time.sleep(0.001)
        exports = (word.split("=", 1) for word in shlex.split(file.read_text()) if "=" in word)
        server.env = {name: value for name, value in exports}
        server.tokens = [server.env[f"{login.upper()}_TOKEN"] for login in logins(users)]
        yield server


@contextmanager
def emulate(rig: Rig, users: int = 1) -> Iterator[Server]:
    tokens = {f"token-{login}": {"login": login, "scopes": ["repo"]} for login in logins(users)}
    github = {
        "users": [{"login": login} for login in logins(users)],
        "repos": [{"owner": "octocat", "name": "app", "auto_init": True}],
    }
    seed = rig.write("seed.yaml", {"tokens": tokens, "github": github})
    program = TOOLS / "emulate/node_modules/.bin/emulate"
    with running(rig, [PEERS_NODE, program, "start", "-s", "github", "--seed", seed]) as server:
        server.tokens = list(tokens)
        yield server
