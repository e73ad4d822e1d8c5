"""The `lapsrl` command, with the environment `gymnasium` added."""

import os
import signal
import sys

from . import _lapsrl


def main() -> int:
    # Python's handler would wait for the command to return. The command sets its own for long work.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.path.append(os.getcwd())  # For the modules that a config names.
    return _lapsrl.command([b"lapsrl", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
