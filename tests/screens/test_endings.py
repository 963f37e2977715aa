"""However the browser ends, the terminal is put back and no session text is printed."""

import contextlib
import os
import pty
import select
import signal
import subprocess
import sys
import termios

from grokview.cli.crash import print_report

_PATIENCE_SECONDS = 60
_RESTORING = (b"\x1b[?1000l", b"\x1b[?1049l", b"\x1b[?25h")  # the mouse, the screen, the cursor
WITH_A_BUG = """
import sys
from grokview.cli import main
from grokview.store import Store

def fail(*_arguments, **_options):
    text = "private" + " words"
    raise KeyError(text)

Store.plan_rewind = fail
sys.exit(main())
"""


class Terminal:
    def __init__(self):
        self.keyboard, self.device = pty.openpty()
        self.output = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self.device)
        # In a session of its own it has no controlling terminal, and so gets no SIGHUP.
        self.process = subprocess.Popen(
            [sys.executable, "-c", WITH_A_BUG], start_new_session=True, **streams
        )

    def read(self, seconds):
        """Return whether there was output in time."""
        readable, _, _ = select.select([self.keyboard], [], [], seconds)
        if readable:
            self.output += os.read(self.keyboard, 65536)
        return bool(readable)

    def read_until(self, text):
        while text not in self.output:
            assert self.read(_PATIENCE_SECONDS), self.output

    def check_restored(self):
        self.read_until(b"\x1b[?1004l")
        _, _, end = self.output.rpartition(b"\x1b[?1000h")
        assert all(code in end for code in _RESTORING)
        _, _, _, local_modes, *_ = termios.tcgetattr(self.device)
        assert local_modes & termios.ECHO


@contextlib.contextmanager
def browser():
    terminal = Terminal()
    try:
        terminal.read_until(b"rewind")
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        os.close(terminal.device)
        os.close(terminal.keyboard)


def test_a_crash_says_where_and_what_to_do(made):
    made.turn("Hello")
    with browser() as terminal:
        terminal.read_until(b"1 prompt")
        os.write(terminal.keyboard, b"r")
        terminal.read_until(b"PYTHONDEVMODE")
        assert terminal.process.wait(_PATIENCE_SECONDS) == 1
        terminal.check_restored()
    for said in (b"in fail", b"KeyError", b"grokview doctor"):
        assert said in terminal.output
    assert b"private" not in terminal.output


def test_it_outlives_a_byte_that_is_no_text_and_ends_cleanly_when_killed():
    with browser() as terminal:
        terminal.process.send_signal(signal.SIGCONT)  # as comes with a hangup
        os.write(terminal.keyboard, b"\xff")
        while b"no session to" not in terminal.output:
            assert terminal.process.poll() is None
            os.write(terminal.keyboard, b"r")  # one that is read with the bad byte is lost
            terminal.read(seconds=0.2)
        terminal.process.terminate()
        terminal.check_restored()
        assert terminal.process.wait(_PATIENCE_SECONDS) == 143


def test_it_ends_when_its_terminal_goes_without_a_signal():
    with browser() as terminal, open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), terminal.keyboard)
        assert terminal.process.wait(_PATIENCE_SECONDS) == 129


def test_a_report_has_every_cause_and_none_of_their_words(capsys):
    try:
        try:
            raise ExceptionGroup("private", [ValueError("private")])
        except ExceptionGroup as group:
            group.add_note("private")
            raise SyntaxError("private", ("private", 1, 1, "private")) from group
    except SyntaxError as error:
        print_report(error)
    report = capsys.readouterr().err
    assert "private" not in report
    assert report.index("ValueError") < report.index("SyntaxError")
