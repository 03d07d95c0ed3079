"""Start sooner, where a command needs PyTorch or MLflow."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def heavy_imports() -> Iterator[None]:
    """Their objects last as long as the process, so the collector need never walk them."""
    modules = len(sys.modules)
    gc.disable()
    try:
        yield
        if len(sys.modules) > modules:  # else this would keep a sweep's earlier jobs alive
            gc.freeze()
            atexit.register(gc.unfreeze)  # else triton ends the command with a page of "leaks"
    finally:
        gc.enable()
