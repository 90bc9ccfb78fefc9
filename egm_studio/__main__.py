"""`python -m egm_studio` is `egm-studio`."""

import sys

from egm_studio.cli import main

sys.exit(main())
