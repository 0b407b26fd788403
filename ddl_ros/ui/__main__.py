"""`python -m ddl_ros.ui` is the `ddl` command."""

import sys

from ddl_ros.ui.cli import main

sys.exit(main())
