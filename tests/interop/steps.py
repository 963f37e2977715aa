"""Talking to grok, in the terms that the tests think in."""

import base64
import random
import struct
import time
import zlib

from tests.cases import outline
from tests.rig.model import say


def resumed(rig, session_id, cwd):
    """How many prompts grok finds in a session, and what it sends ahead of a new one."""
    with rig.agent() as agent:
        agent.load(session_id, cwd)
        count = len(agent.rewind_points(session_id))
        agent.prompt(session_id, "A new prompt", [say("ok")])
    return count, outline(rig.model.last_input())[:-1]


def wait_until(is_reached):
    for _ in range(2000):
        if is_reached():
            return
        time.sleep(0.01)
    raise AssertionError("It never happened.")


def bang(command):
    return [{"type": "text", "text": f"! {command}", "_meta": {"bash_command": command}}]


def text(words):
    return {"type": "text", "text": words}


def image(width=48, height=48):
    """Return a picture as a block of a prompt. Its rows repeat, so that a wide one is small too."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    pixels = (b"\0" + random.Random(0).randbytes(width * 3)) * height
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    png = (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")
    )
    return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(png).decode()}
