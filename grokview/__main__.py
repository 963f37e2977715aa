from grokview.cli import main

raise SystemExit(main())
