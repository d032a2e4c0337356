"""``python -m voxform``."""

import sys

from voxform.cli import main

sys.exit(main())
