"""`python -m coenocount.settings [FILE]` checks a settings file, and names the rig."""

import sys
from pathlib import Path

from coenocount.errors import UsageError
from coenocount.settings import load_settings

try:
    settings = load_settings(Path(sys.argv[1]) if sys.argv[1:] else None)
except UsageError as error:
    print(error, file=sys.stderr)
    sys.exit(2)
print(f"The settings of {settings.rig.id} are valid.")
