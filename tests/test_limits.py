"""Input past a stated limit is refused before it takes memory or time."""

import json
import re
import subprocess
import sys

import pytest

if sys.platform != "linux":
    pytest.skip("only Linux enforces the cap on memory", allow_module_level=True)

from support.corpora import CHILD_ENVIRONMENT
from support.oversized import CASES


def test_each_limit_is_refused_under_caps_on_memory_and_time(tmp_path):
    child = subprocess.run(
        [sys.executable, "-m", "support.oversized"],
        cwd=tmp_path,
        env=CHILD_ENVIRONMENT | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    outcomes = dict(map(json.loads, child.stdout.splitlines()))
    assert child.returncode == 0, f"{list(CASES)[len(outcomes) :][:1]}: {child.stderr}"
    unexpected = {
        call: outcomes[call]
        for call, message in CASES.items()
        if not re.match(f"ValueError: .*({message})", outcomes[call], re.DOTALL)
    }
    assert not unexpected, json.dumps(unexpected, indent=1)
