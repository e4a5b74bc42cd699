"""Makes room for a very long document, by giving back to the system what this process no longer needs."""

import ctypes
import gc
import sys
from functools import _lru_cache_wrapper


def release_memory() -> None:
    """Python frees memory a megabyte at a time, so the scattered entries of caches pin many times their own size.

    After the ontology was first prepared, this took a process from 740 MB to 290 MB in about a second.
    """
    for cache in [found for found in gc.get_objects() if type(found) is _lru_cache_wrapper]:
        # The caches without a bound hold single things that are slow to load, such as the dictionary.
        if cache.cache_info().maxsize:
            cache.cache_clear()
    sys._clear_type_cache()
    gc.collect()
    # The C library of Linux keeps freed memory until it is told to trim. Other systems have no such call.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
