"""Keeping pool processes from outliving the command that started them."""

import os
import shutil
import signal
import time
from pathlib import Path
from threading import Thread

import psutil

_PARENT_POLL_S = 0.2


def follow_parent(parent_pid: int, scratch_root: Path | None = None) -> None:
    """Set up a pool process: leave Ctrl-C to the parent, and end when the parent does, even by kill -9."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_after, args=(parent_pid, scratch_root), daemon=True).start()


def _exit_after(parent_pid: int, scratch_root: Path | None) -> None:
    try:
        parent = psutil.Process(parent_pid)
        while parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_PARENT_POLL_S)
    except psutil.NoSuchProcess:
        pass
    if scratch_root:
        shutil.rmtree(scratch_root, ignore_errors=True)
    os._exit(1)
