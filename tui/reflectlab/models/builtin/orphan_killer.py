"""Orphan killer: ends a process as soon as the app has gone, however it went.

The engine holds Python's lock while it loads, so no thread of its own could do this.
"""

import os
import signal
import sys

if __name__ == "__main__":
    # The app never writes here, and the system closes the pipe when the app ends.
    sys.stdin.buffer.read()
    os.kill(int(sys.argv[1]), signal.SIGTERM)
