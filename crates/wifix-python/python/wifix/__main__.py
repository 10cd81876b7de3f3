"""The `wifix` command."""

import signal
import sys

from wifix import _native


def main() -> int:
    # Python's own handler would wait until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["wifix", *sys.argv[1:]], _native.__file__)


if __name__ == "__main__":
    sys.exit(main())
