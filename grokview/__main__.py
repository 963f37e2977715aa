"""Runs grokview as `python -m grokview`."""

from grokview.cli import main

raise SystemExit(main())
