"""The Action runs this folder, with nothing of the checked repository on the import path."""

import sys
from pathlib import Path

# This comes first, so that no installed package named `action` runs in its place.
sys.path.insert(0, str(Path(__file__).parents[1]))

from action.run import main

sys.exit(main())
