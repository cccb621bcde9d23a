"""Work for child processes, which must be able to import it."""

import os
import time


def double(number, progress):
    progress(0.5)
    return 2 * number


def refuse(progress):
    raise LookupError("Too little.")


def die(progress):
    os._exit(7)


def never_end(path, progress):
    path.write_text(str(os.getpid()))
    progress(0.1)
    time.sleep(3600)


def train_with_little_room(lacking, progress):
    import resource
    import signal

    from extraction.terms.chains import train_chain

    data = [[["a"], ["b"], ["c"]]] * 3, [["T", "O", "D"]] * 3
    room = len(train_chain(*data)) - lacking
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    return train_chain(*data)
