import subprocess
import sys

from attacks.checkers import worker


def test_a_busy_function_ends_with_its_parent(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef check(claims):\n    time.sleep(600)\n")
    command = [sys.executable, "-P", worker.__file__, tmp_path / "slow.py", "check"]
    assert subprocess.run(command, input=b'[["A claim."], null]\n', capture_output=True, timeout=120).returncode == 1
