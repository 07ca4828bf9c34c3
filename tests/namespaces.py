"""Run commands in Linux namespaces of their own, where faults can be real and nothing gets out."""

import shutil
import subprocess

import pytest

# A network with loopback alone, and a process table that takes every child down with it.
_LOOPBACK_ONLY = ["--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
_THEN = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def unshared(*options):
    """The start of a command line. Skips the test where such namespaces cannot be made."""
    prefix = ["unshare", *options]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this system cannot make the namespace")
    return prefix


def loopback_only():
    return unshared("--map-root-user", *_LOOPBACK_ONLY, *_THEN)
