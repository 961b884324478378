"""The processors' tables agree."""

from harness.drive.program.system.processors import arm64, x86_64

# Newer processors have only the calls that took the place of these.
OLDER_CALLS = {
    *("open", "creat", "stat", "lstat", "access", "readlink", "getdents", "mkdir", "rmdir", "mknod", "rename"),
    *("link", "symlink", "unlink", "chmod", "chown", "lchown", "utime", "utimes", "futimesat"),
    *("poll", "select", "epoll_wait", "pause", "alarm", "time", "getpgrp", "fork", "vfork", "dup2", "pipe"),
}


def test_arm64_has_every_call_of_x86_64_but_the_older_ones():
    assert arm64.NUMBERS.keys() == x86_64.NUMBERS.keys() - OLDER_CALLS


def test_no_two_calls_share_a_number():
    for table in (arm64, x86_64):
        assert len(set(table.NUMBERS.values())) == len(table.NUMBERS)
