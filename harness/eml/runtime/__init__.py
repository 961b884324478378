"""What surrounds a running program, whichever back end runs it: imports, the recursion limit, crashes, the prelude."""

import os

# Both back ends read the file rather than import it, since each module that uses it needs a copy of its own.
PRELUDE_PATH = os.path.join(os.path.dirname(__file__), "prelude.py")
