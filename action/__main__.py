"""The Action runs this folder, with nothing of the checked repository on the import path."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from action.run import main

sys.exit(main())
