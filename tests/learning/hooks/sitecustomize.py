"""Watches the real command from inside, or ends it at an exact point."""

import os
import signal
import sys

_STORING = {"executemany", "fsync", "replace", "rename", "unlink", "flock"}


def log_events(log):
    def hook(event, arguments):
        if event in ("open", "os.rename", "import"):
            subject = arguments[1] if event == "os.rename" else arguments[0]
            os.write(log, os.fsencode(f"{event} {subject}\n"))

    sys.addaudithook(hook)


def is_of_text(method):
    return isinstance(method.__self__, str | bytes)


def kill_at_step(steps_left):
    def count(frame, event, function):
        nonlocal steps_left
        is_ours = event == "c_return" and frame.f_globals["__name__"].startswith("spamscore")
        if is_ours and function.__name__ in _STORING and not is_of_text(function):
            steps_left -= 1
            if not steps_left:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)


if path := os.environ.get("LOG_EVENTS"):
    log_events(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND))
if step := os.environ.get("KILL_AT_STEP"):
    kill_at_step(int(step))
if os.environ.get("DIE_AT_FILE_LIMIT"):  # Python would ignore the signal, and see an error
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
