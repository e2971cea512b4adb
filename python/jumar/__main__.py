"""The `jumar` command of a wheel, which hands over to the SDK's own."""

import os
import signal
import sys
from typing import NoReturn

from jumar import sdk_path


def main() -> NoReturn:
    # Python ignores these, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(sdk_path() / "bin" / "jumar", ["jumar", *sys.argv[1:]])


if __name__ == "__main__":
    main()
