"""How much memory processes hold. It reads /proc, so it needs Linux."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .rig import Command, Failed, Rig


def resident(pid: int, field: str) -> float:
    """Megabytes, or 0 for a process that has ended. VmHWM is the most that it has held."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def uncache(program: Path) -> None:
    """A file that was just written is cached in pieces of up to 2 MB, which a process maps whole."""
    with program.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def family(pid: int) -> list[int]:
    try:
        lists = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return []
    return [pid, *(it for child in " ".join(lists).split() for it in family(int(child)))]


def peak(rig: Rig, command: Command) -> float:
    """The most that the command and its descendants held together, with shared pages counted in each."""
    process, most = rig.start(command), 0.0
    with ThreadPoolExecutor() as pool:
        ended = pool.submit(process.communicate)
        while not ended.done():
            most = max(most, sum(resident(pid, "VmHWM") for pid in family(process.pid)))
            time.sleep(0.01)
    if process.returncode != 0:
        raise Failed(ended.result()[0].decode(errors="replace")[-4000:])
    return most
