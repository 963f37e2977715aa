"""What kind of file system a path is on."""

import os
from pathlib import Path

from grokview.store.disk.paths import is_within

# As Linux and macOS name them. A folder that a virtual machine shares with its host counts too.
_NETWORK_KINDS = frozenset(
    {
        *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "afs", "coda", "ncpfs"),
        *("ceph", "lustre", "gpfs", "beegfs", "panfs", "wekafs", "gfs2", "ocfs2"),
        *("9p", "drvfs", "virtiofs", "vboxsf", "prl_fs", "vmhgfs"),
        *("fuse", "macfuse", "osxfuse"),  # sshfs, rclone and any other, since few are local
    }
)
_MACOS_DATA = "/System/Volumes/Data"  # macOS shows what is in it at the root as well


def is_on_network(path: Path) -> bool:
    """Whether other machines may reach the file too. Importing psutil makes this slow."""
    import psutil

    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:  # without /proc there is no telling
        return True
    real = os.path.realpath(path).removeprefix(_MACOS_DATA)
    kinds = {}  # by mount point, where a later mount covers an earlier one
    for mount in mounts:
        point = mount.mountpoint.removeprefix(_MACOS_DATA)
        if is_within(real, point):
            kinds[point] = mount.fstype
    nearest = max(kinds, key=len, default="")
    kind, _, _ = kinds.get(nearest, "").partition(".")  # as in fuse.sshfs
    return kind in _NETWORK_KINDS
