"""The process behind the mock hosts: a bare HTTP/1.1 server, since it shares the CPUs with the crawler."""

import asyncio
import sys
import time
from typing import cast

from support import mock_pages

FLUSH_SECONDS = 0.1


class Connection(asyncio.Protocol):
    """Understands only requests without a body, and logs the time, kind and URL of each as it arrives."""

    def __init__(self, latency: float, listed: int) -> None:
        self.latency = latency
        self.listed = listed
        self.unread = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        address, port = transport.get_extra_info("sockname")
        self.root = f"http://{address}:{port}"

    def data_received(self, data: bytes) -> None:
        *heads, self.unread = (self.unread + data).split(b"\r\n\r\n")
        for head in heads:
            self.answer(head.split(b" ", 2)[1].decode())

    def answer(self, path: str) -> None:
        arrived = time.monotonic()
        reply = mock_pages.reply(self.root, path, self.listed)
        sys.stdout.write(f"{arrived:.4f} {reply.kind} {self.root}{path}\n")
        status = "404 Not Found" if reply.kind == "missing" else "200 OK"
        if reply.kind == "moved":
            status = f"301 Moved Permanently\r\nLocation: {reply.body}"
        body = reply.body.encode()
        head = f"HTTP/1.1 {status}\r\nContent-Type: {reply.content_type}\r\nContent-Length: {len(body)}\r\n\r\n"
        asyncio.get_running_loop().call_at(arrived + self.latency, self.send, head.encode() + body)

    def send(self, message: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(message)


async def serve(port: int, latency: float, listed: int, addresses: list[str]) -> None:
    # A socket for each address: the wildcard would open the port to the network.
    loop = asyncio.get_running_loop()
    servers = [await loop.create_server(lambda: Connection(latency, listed), each, port) for each in addresses]
    print(f"{time.monotonic():.4f} ready {len(servers)}")
    while True:
        sys.stdout.flush()
        await asyncio.sleep(FLUSH_SECONDS)


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]), sys.argv[4:]))
