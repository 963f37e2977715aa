"""A store of very many sessions."""

import sys

from bench.harness import PROGRAMS, compared, medians

_EMPTY_APP = """from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""


class Many:
    def __init__(self, subject, terminal):
        self.subject, self.terminal = subject, terminal
        self.number = subject.sessions - 1
        self.prompt_word = f"promptmark{self.number}"

    def empty_app(self):
        script = self.subject.home / "empty_app.py"
        script.write_text(_EMPTY_APP)
        began = self.terminal.start(
            [sys.executable, str(script)], self.subject.home, self.subject.env
        )
        return self.terminal.wait_for("painted") - began

    def picker(self, cold=False):
        """From a directory with no sessions of its own, so that all projects are listed."""
        if cold:
            self.subject.forget()
        began = self.subject.open(self.terminal, cwd=self.subject.home)
        elapsed = self.terminal.wait_for("project19") - began
        self.terminal.wait(lambda screen: screen.count("8 prompts") > 30)  # and so it is warm again
        self.terminal.stop()
        return elapsed

    def search(self, cold=False):
        if cold:
            self.subject.forget()
        word = f"outputmark{self.number}"
        return self.subject.grokview("search", word, "--json", expect=self.subject.session.id)

    def search_in_peer(self, cold=False):
        if cold:
            self.subject.forget("fast-resume")
        argv = PROGRAMS / "fr", "--json", "-a", "grok", self.prompt_word
        return self.subject.run(*argv, expect=self.subject.session.id)

    def first_search_in_picker(self):
        """From the start of the process, for a prompt of the session that is indexed last."""
        self.subject.forget()
        began = self.subject.open(self.terminal, cwd=self.subject.home)
        self.terminal.wait_for("project19")
        self.terminal.press("/", "promptmark0")
        elapsed = self.terminal.wait_for("#7 prompt promptmark0") - began
        self.terminal.stop()
        return elapsed

    def against_peers(self, runs):
        cold, warm, empty = medians(
            3 * runs, lambda: self.picker(cold=True), self.picker, self.empty_app
        )
        compared("Picker's first rows, warm", warm, "an empty Textual app", empty, 1.4)
        compared("The same, cold", cold, "an empty Textual app", empty, 2)
        self.terminal.stop()
        early, whole, peer = medians(
            runs,
            self.first_search_in_picker,
            lambda: self.search(True),
            lambda: self.search_in_peer(True),
        )
        compared("First `search`, cold, tool output included", whole, "fast-resume", peer, 10)
        compared("Titles and prompts searchable in the picker", early, "fast-resume", peer, 2)
        ours, peer = medians(5 * runs, self.search, self.search_in_peer)
        compared("`search`, warm", ours, "fast-resume", peer, 2)
