"""A background job starts with Ctrl-C ignored, and the tests of Ctrl-C would then not end."""

import signal

signal.signal(signal.SIGINT, signal.default_int_handler)
