"""What can be done to a session, the same from the picker and from its timeline."""

from __future__ import annotations

import shlex
import signal
import subprocess
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.app import SuspendNotSupported
from textual.binding import BindingType

from grokview.render import phrases
from grokview.render.safe import safe_line
from grokview.screens.base import BaseScreen
from grokview.screens.jobs import start_worker
from grokview.screens.keys import bind
from grokview.store.model.errors import StoreError
from grokview.store.model.launch import SECOND_GROK, DirectoryGoneError, Launch, Program
from grokview.store.model.progress import Progress, between
from grokview.store.model.session import Session
from grokview.store.model.source import Capability

if TYPE_CHECKING:
    from pathlib import Path

    from grokview.screens.preview import Outcome


class SessionScreen(BaseScreen[Session | None]):
    """Its result is a session for the screen beneath to select."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("c", "continue", "Continue in grok"),
        bind("u", "undo", "Undo the last rewind, after a preview"),
        bind("i", "details", "Details and cost"),
        bind("e", "export", "Export as Markdown or HTML"),
    ]

    def subject(self) -> Session | None:
        raise NotImplementedError

    def select(self, session: Session) -> None:
        """Show a session that has just been made."""
        raise NotImplementedError

    def able_session(self, capability: Capability, verb: str) -> Session | None:
        session = self.subject()
        if session is None:
            self.tell(f"There is no session to {verb}.", "warning")
        elif not self.store.traits(session).can(capability):
            self.tell(
                f"grokview cannot {verb} a {session.source} session. c goes on with it.", "warning"
            )
        elif not session.directory.is_dir():
            self.tell("The session has been deleted.", "warning")
        else:
            return session
        return None

    async def ask(self, title: str, text: str, answers: dict[str, str]) -> str | None:
        from grokview.screens.dialog import question

        return await self.app.push_screen_wait(question(self.context, title, text, answers))

    def rewind(self, session: Session, before: int | None) -> None:
        from grokview.screens.rewind import RewindScreen

        async def preview() -> None:
            plan = await self.jobs.in_thread(
                "Planning",
                lambda progress: self.store.plan_rewind(session, before, progress=progress),
            )
            self.app.clear_notifications()
            self._after_preview(
                session, await self.app.push_screen_wait(RewindScreen(self.context, plan))
            )

        self.attempt(preview, "preview")

    def action_undo(self) -> None:
        from grokview.screens.undo import UndoScreen

        async def preview(session: Session) -> None:
            plan = await self.jobs.in_thread(
                "Planning", lambda progress: self.store.plan_undo(session, progress=progress)
            )
            self.app.clear_notifications()
            self._after_preview(
                session, await self.app.push_screen_wait(UndoScreen(self.context, plan))
            )

        if session := self.able_session("rewind", "undo a rewind of"):
            self.attempt(partial(preview, session), "preview")

    def _after_preview(self, session: Session, outcome: Outcome | None) -> None:
        if outcome and outcome.fork:
            self.fork(session, before=outcome.before, branch=outcome.branch)
        elif outcome:
            self.went_back()

    def went_back(self) -> None:
        """A rewind or an undo has been applied."""

    def fork(
        self,
        session: Session,
        *,
        before: int | None = None,
        branch: int | None = None,
        worktree: bool = False,
        cwd: str | None = None,
    ) -> None:
        make = partial(self.store.fork, session, before=before, branch=branch, cwd=cwd)

        async def fork() -> None:
            made = await self.jobs.in_thread(
                "Forking", lambda progress: make(worktree=worktree, progress=progress)
            )
            place = f" into {phrases.short_path(made.session.cwd)}" * bool(worktree or cwd)
            notes = [
                f"Forked {phrases.count(made.prompt_count, 'prompt')}{place}. c goes on there."
            ]
            notes += [
                "The files on disk are newer than the fork; F forks them too."
            ] * made.files_are_newer
            notes += made.warnings
            if worktree and len(made.warnings) > 1:  # files may be wrong: too much for a toast
                await self.ask("Forked", "\n\n".join(notes), {})
            else:
                self.tell("\n".join(notes))
            if self.is_attached and self.is_active:
                self.select(made.session)

        start_worker(self.app, partial(self._guarded, fork), "work")  # it outlives this screen

    def action_continue(self) -> None:
        if session := self.subject():
            self.attempt(partial(self._hand_over, session), "continue")
        else:
            self.tell("There is no session to continue.", "warning")

    async def _hand_over(self, session: Session) -> None:

        try:
            launch = self.store.hand_over(session)
        except DirectoryGoneError:
            here = self.store.project.directory
            text = f"{session.cwd} is not on this machine. Fork the session into {here}?"
            if await self.ask("The directory has gone", text, {"f": "fork"}):
                self.fork(session, cwd=here)
            return
        if launch.caveat:
            text = f"{launch.caveat} Run this instead?"
            if not await self.ask(
                "Continue", f"{text}\n\n{shlex.join(launch.argv)}", {"c": "run it"}
            ):
                return
        program = self.store.program(launch)
        if launch.session and not await self._is_ready_for_grok(launch.session, launch):
            return
        if self.context.resuming:
            self.app.exit(launch)
        elif code := self._run_in_terminal(program, launch):
            self.tell(f"{launch.argv[0]} ended with exit code {code}.", "warning")

    async def _is_ready_for_grok(self, session: Session, launch: Launch) -> bool:

        readiness = await self.jobs.in_thread(
            "Checking", lambda _progress: self.store.prepare(launch)
        )
        if readiness.notes:
            self.went_back()
            if not await self.ask("Rolled back", " ".join(readiness.notes), {"c": "continue"}):
                return False
        if not readiness.is_held:
            return True
        answers = {"f": "fork instead", "y": "start a second grok"}
        answer = await self.ask("The session is in use", SECOND_GROK, answers)
        if answer == "f":
            self.fork(session)
        return answer == "y"

    def _run_in_terminal(self, program: Program, launch: Launch) -> int:

        failure = None
        on_interrupt = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the program's
        try:
            with self.app.suspend():
                try:
                    code = subprocess.call(
                        launch.argv,
                        executable=program.path,
                        cwd=launch.cwd,
                        env=program.environment,
                    )
                except OSError as error:
                    failure = error  # raised in here, it would leave the terminal suspended
        except SuspendNotSupported:
            raise StoreError(f"Run this in {launch.cwd}: {shlex.join(launch.argv)}") from None
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
        if failure:
            raise StoreError(f"Cannot start {program.path}: {failure.strerror}.")
        return code

    def action_details(self) -> None:
        from grokview.render.details import details_pieces, session_facts
        from grokview.screens.dialog import Dialog

        async def show(session: Session) -> None:
            traits = self.store.traits(session)
            content = partial(session_facts, session, traits)
            if traits.can("read"):
                details = await self.jobs.in_thread(
                    "Reading", lambda progress: self.store.details(session, progress=progress)
                )
                content = partial(details_pieces, details, traits)
            await self.app.push_screen(Dialog(self.context, session.title, content))

        if session := self.subject():
            self.attempt(partial(show, session), "details")
        else:
            self.tell("There is no session to describe.", "warning")

    def action_export(self) -> None:
        from grokview.screens.dialog import question

        async def export(session: Session, file_format: str) -> None:
            path = str(
                await self.jobs.in_thread("Exporting", partial(self._export, session, file_format))
            )
            self.copy(path, f"the export's path: {safe_line(phrases.short_path(path))}")

        def chosen(key: str | None) -> None:
            if key and session:
                self.attempt(partial(export, session, "md" if key == "m" else "html"))

        if session := self.able_session("read", "export"):
            folder = phrases.short_path(str(self.store.exports_folder))
            text = f"The file goes in {folder}, and its path on the clipboard."
            self.app.push_screen(
                question(self.context, "Export", text, {"m": "Markdown", "h": "HTML"}), chosen
            )

    def _export(self, session: Session, file_format: str, progress: Progress) -> Path:
        from grokview.render.export import exported

        conversation = self.store.conversation(session, progress=between(progress, 0, 0.2))
        blocks = exported(self.store, conversation, file_format, between(progress, 0.2, 1))
        return self.store.write_export(session, blocks, file_format)

    def copy_dropped_prompt(self) -> bool:
        text, self.context.dropped_prompt = self.context.dropped_prompt, None
        if text is not None:
            self.copy(text, "the dropped prompt")
        return text is not None
