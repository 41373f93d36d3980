import sys

from nevkit.cli.main import main

sys.exit(main())
