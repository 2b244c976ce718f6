from dtc.cli import main

raise SystemExit(main())
