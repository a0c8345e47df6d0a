#!/usr/bin/env python3
"""Runs a command beside throwaway PostgreSQL, S3 and OpenSearch servers, which it finds in SOULUO_TEST_* variables.

python3 bench/with_services.py cargo test -- --ignored
"""

import os
import signal
import subprocess
import sys

from support import services
from support.system import BenchError


def main(command: list[str]) -> int:
    if not command:
        print(__doc__, file=sys.stderr)
        return 2
    with services.postgres() as catalog, services.s3() as aws, services.opensearch("1g") as index:
        env = {
            **{name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
            **aws,
            "PATH": f"{os.environ['PATH']}:{services.installed('postgresql') / 'bin'}",
            "SOULUO_TEST_CATALOG": catalog.url,
            "SOULUO_TEST_ARCHIVE": f"s3://{services.BUCKET}",
            "SOULUO_TEST_INDEX": index.url,
        }
        return subprocess.run(command, env=env).returncode


if __name__ == "__main__":
    # Unwind on SIGTERM too, so that no server is left running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(sys.argv[1:]))
    except BenchError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
