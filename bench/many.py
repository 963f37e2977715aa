"""A store of very many sessions."""

import sys

from bench.harness import PROGRAMS, bounded, compared, medians

_EMPTY_APP = """from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""


class Many:
    """Each measure returns seconds."""

    def __init__(self, subject, terminal):
        self.subject = subject
        self.terminal = terminal
        self.newest = subject.sessions - 1
        self.prompt_word = f"promptmark{self.newest}"

    def empty_app(self):
        script = self.subject.home / "empty_app.py"
        script.write_text(_EMPTY_APP)
        began = self.terminal.start(
            [sys.executable, str(script)], self.subject.home, self.subject.env
        )
        return self.terminal.wait_for("painted") - began

    def cold_picker(self):
        self.subject.clear_cache()
        return self.picker()

    def picker(self):
        """Start in a directory with no sessions of its own, so that all projects are listed."""
        began = self.subject.open(self.terminal, cwd=self.subject.home)
        elapsed = self.terminal.wait_for("project19") - began
        # Once a screenful of rows has its costs, the cache is warm again.
        self.terminal.wait(lambda screen: screen.count("$") > 30)
        self.terminal.stop()
        return elapsed

    def cold_search(self):
        self.subject.clear_cache()
        return self.search()

    def search(self, *flags):
        word = f"outputmark{self.newest}"
        arguments = (*flags, "search", word, "--json")
        return self.subject.grokview(*arguments, expect=self.subject.session.id)

    def usage(self):
        return self.subject.grokview("usage", "--by", "session", expect=self.subject.session.id)

    def cold_search_in_peer(self):
        self.subject.clear_cache("fast-resume")
        return self.search_in_peer()

    def search_in_peer(self):
        argv = PROGRAMS / "fr", "--json", "-a", "grok", self.prompt_word
        return self.subject.run(*argv, expect=self.subject.session.id)

    def first_search_in_picker(self):
        """Time from the start until a prompt of the session that is indexed last is found."""
        self.subject.clear_cache()
        began = self.subject.open(self.terminal, cwd=self.subject.home)
        self.terminal.wait_for("project19")
        self.terminal.press("/", "promptmark0")
        elapsed = self.terminal.wait_for("#7 prompt promptmark0") - began
        self.terminal.stop()
        return elapsed

    def against_peers(self, runs):
        cold, warm, empty = medians(3 * runs, self.cold_picker, self.picker, self.empty_app)
        compared("Picker's first rows, warm", warm, "an empty Textual app", empty, target=1.4)
        compared("The same, cold", cold, "an empty Textual app", empty, target=2)
        self.terminal.stop()
        early, whole, peer = medians(
            runs,
            self.first_search_in_picker,
            self.cold_search,
            self.cold_search_in_peer,
        )
        compared("First `search`, cold, tool output included", whole, "fast-resume", peer, target=4)
        compared(
            "Titles and prompts searchable in the picker", early, "fast-resume", peer, target=2
        )
        ours, peer = medians(5 * runs, self.search, self.search_in_peer)
        compared("`search`, warm", ours, "fast-resume", peer, target=2)
        self.usage()  # fills the cache
        bounded("`usage`, warm", *medians(5 * runs, self.usage), target=0.5)
