"""Reading another process's output from the event loop."""

import asyncio
import contextlib
import subprocess
from collections.abc import AsyncIterator, Sequence


@contextlib.asynccontextmanager
async def output_of(command: Sequence[str]) -> AsyncIterator[asyncio.StreamReader]:
    """Start a command, and yield its lines. It is killed if they are not read to the end.

    asyncio's own processes need the loop in order to end, and on quitting that is about to close.
    """
    lines = asyncio.StreamReader()
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        try:
            pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
                lambda: asyncio.StreamReaderProtocol(lines), process.stdout
            )
            with contextlib.closing(pipe):
                yield lines
        finally:
            if not lines.at_eof():
                process.kill()  # the indexer loses only its last, uncommitted batch
