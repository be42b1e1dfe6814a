"""httpx over aiohttp's connections, which take a third of the CPU of httpx's own."""

import ssl

import aiohttp
import httpx
from yarl import URL


class Transport(httpx.AsyncBaseTransport):
    def __init__(self, trusted: ssl.SSLContext) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=trusted), timeout=aiohttp.ClientTimeout(), auto_decompress=False
        )

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url, headers = URL(str(request.url), encoded=True), request.headers.multi_items()
        try:
            async with self._session.request(request.method, url, headers=headers, data=request.content or None) as got:
                return httpx.Response(got.status, headers=got.raw_headers, content=await got.read())
        except aiohttp.ClientError as error:
            raise httpx.NetworkError(repr(error)) from error

    async def aclose(self) -> None:
        await self._session.close()
