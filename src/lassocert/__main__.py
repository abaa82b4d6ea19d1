from lassocert.cli import main

raise SystemExit(main())
