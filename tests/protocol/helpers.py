import sys
import time
from pathlib import Path

import numpy as np
import psutil

from lassocert.conformance.exchange import Request

ROOT = Path(__file__).parents[2]
MOCK = [sys.executable, "-S", str(Path(__file__).with_name("mock_driver.py"))]
AWKWARD = [0.1, 1 / 3, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 1e23, -(2.0**53) - 2]
NON_FINITE = [np.inf, -np.inf, np.nan]


def request(id="", y=(1.0, 2.0), columns=2):
    return Request(np.ones((len(y), columns)), np.array(y, float), 0.5, id=id)


def all_end(pids, seconds=10):
    def alive(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + seconds
    while any(map(alive, pids)) and time.monotonic() < deadline:
        time.sleep(0.01)
    return not any(map(alive, pids))
