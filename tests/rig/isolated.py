"""Runs a command in a network namespace that has only loopback. Linux only."""

import fcntl
import os
import socket
import struct
import sys

_SET_FLAGS, _UP_AND_RUNNING = 0x8914, 0x41


def require_isolation():
    """By default grok contacts xAI's servers."""
    with open("/proc/net/route") as routes:
        if len(routes.readlines()) > 1:
            raise RuntimeError("grok may only run under `python -m tests.rig.isolated`.")


def main(command):
    if command[0] != "--inside":
        as_root = ["--map-root-user"] * (os.geteuid() != 0)
        inside = [sys.executable, __file__, "--inside", *command]
        os.execvp("unshare", ["unshare", "--net", *as_root, *inside])
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING))
    os.execvp(command[1], command[1:])


if __name__ == "__main__":
    main(sys.argv[1:])
