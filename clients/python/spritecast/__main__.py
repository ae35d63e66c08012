"""`python -m spritecast` is the `spritecast` command."""

import sys

from ._cli import main

sys.exit(main())
