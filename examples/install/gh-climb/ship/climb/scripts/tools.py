"""Commands, GitHub's REST API and Markdown."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

PAGE = 100


def run(*command: str) -> str:
    """The command's output. A failure ends the job."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        sys.exit(f"`{' '.join(command[:3])}` exited with {done.returncode}")
    return done.stdout.strip()


def api(method: str, path: str, **fields: object) -> Any:
    """Calls a route of this repository. A failure ends the job."""
    url = f"{os.environ['GITHUB_API_URL']}/repos/{os.environ['GITHUB_REPOSITORY']}/{path}"
    headers = {"Authorization": f"Bearer {os.environ['TOKEN']}", "Content-Type": "application/json"}
    body = json.dumps(fields).encode() if fields else None
    try:
        with urlopen(Request(url, body, headers, method=method), timeout=60) as response:
            return json.load(response)
    except HTTPError as error:
        sys.exit(f"{method} {path} answered {error.code}: {error.read().decode()}")


def listing(path: str, query: str = "", page: int = 1) -> list[Any]:
    items: list[Any] = api("GET", f"{path}?per_page={PAGE}&page={page}&{query}")
    return items + listing(path, query, page + 1) if len(items) == PAGE else items


def sections(markdown: str) -> dict[str, str]:
    """The text under each second-level heading, without comments."""
    text = re.sub(r"<!--.*?-->", "", markdown, flags=re.DOTALL)
    parts = re.split(r"^## (.*)$", text, flags=re.MULTILINE)
    return {title.strip(): body.strip() for title, body in zip(parts[1::2], parts[2::2])}
