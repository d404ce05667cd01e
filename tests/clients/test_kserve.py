import sys
from pathlib import Path

from binaries import run


def test_kserve():
    run(sys.executable, "-m", "pytest", Path(__file__).with_name("kserve_checks.py"))
