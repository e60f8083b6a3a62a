"""Link addresses through `guiyi serve`, over Thrift.

Install the `thrift` package, and generate the client beside this file:

    thrift --gen py -out . guiyi.thrift
    python link.py --port 9090 < addresses.txt > linked.jsonl

Each line of input is an address, and each line of output is its result
columns as JSON. A token is taken from GUIYI_TOKEN.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import ssl
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from guiyi import Guiyi
from guiyi.ttypes import LinkRequest, Refused
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.protocol.TCompactProtocol import TCompactProtocolAccelerated
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TFramedTransport, TTransportException

BATCH_ROWS = 1000
TIMEOUT_MS = 60_000


@contextmanager
def connect(host: str, port: int, compact: bool = False, ca_file: str | None = None) -> Iterator[Guiyi.Client]:
    """Open a connection, which one thread at a time may use for many calls."""
    socket = TSocket(host, port)
    socket.setTimeout(TIMEOUT_MS)
    transport = TFramedTransport(socket)
    transport.open()
    try:
        if ca_file:
            context = ssl.create_default_context(cafile=ca_file)
            socket.setHandle(context.wrap_socket(socket.handle, server_hostname=host))
        protocol = TCompactProtocolAccelerated if compact else TBinaryProtocolAccelerated
        yield Guiyi.Client(protocol(transport))
    finally:
        transport.close()


def main() -> None:
    parser = argparse.ArgumentParser(description="Link the addresses on standard input.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=9090)
    parser.add_argument("--compact", action="store_true", help="use the compact protocol")
    parser.add_argument("--ca-file", help="use TLS, and trust these PEM certificates")
    args = parser.parse_args()

    sys.stdin.reconfigure(encoding="utf-8-sig")
    sys.stdout.reconfigure(encoding="utf-8")
    addresses = (line.rstrip("\r\n") for line in sys.stdin)
    token = os.environ.get("GUIYI_TOKEN")
    with connect(args.host, args.port, args.compact, args.ca_file) as client:
        while batch := list(itertools.islice(addresses, BATCH_ROWS)):
            for row in client.link(LinkRequest(addresses=batch, token=token)).rows:
                columns = vars(row)
                columns.update(columns.pop("carried") or {})
                print(json.dumps(columns, ensure_ascii=False))


if __name__ == "__main__":
    try:
        main()
    except Refused as refused:
        sys.exit(f"refused: {refused.reason}")
    except (TTransportException, OSError) as error:
        sys.exit(f"connection failed: {error}")
