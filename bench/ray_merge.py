"""What merging costs, on a Ray cluster of one node with two cores on loopback."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

import common


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--time", default="30s")
    options = parser.parse_args()
    # Without the second, Ray swaps loopback for the address of the machine.
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    from ray.cluster_utils import Cluster

    cluster = Cluster()
    try:
        cluster.add_node(num_cpus=2, node_ip_address="127.0.0.1", include_dashboard=False)
        with tempfile.TemporaryDirectory() as folder:
            flags = ("--ray", cluster.address, "--time", options.time)
            figures = common.run(options, Path(folder), "fuzz", *options.targets, *flags)["cluster"]
            size = Path(folder, "workspace.db").stat().st_size
    finally:
        cluster.shutdown()
    print(
        f"{figures['tasks']} tasks, {size / 1e6:.2f} MB, {figures['merge_seconds']:.3f} s merging"
    )


if __name__ == "__main__":
    main()
