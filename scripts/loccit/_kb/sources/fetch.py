"""Fetching one web page, within limits of time, size and destination."""

import http.client
import ipaddress
import mimetypes
import posixpath
import socket
import time
import urllib.error
import urllib.request
import zlib
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from loccit import __version__
from loccit._kb.files.provenance import Stamp, is_url
from loccit._sources.document import UnreadableError

LARGEST_PAGE = 50 * 2**20
_BLOCK_BYTES = 2**16
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
# The timeout bounds each wait for the server; a whole download may take this many of them.
_TIMEOUTS_PER_DOWNLOAD = 3
_CAUSES = {401: "needs a sign-in", 402: "paywalled", 403: "access refused", 404: "not found"}


class FetchError(UnreadableError):
    def __init__(self, reason: str, url: str, *, gone: bool = False) -> None:
        super().__init__(reason, url)
        self.gone = gone


class Response(NamedTuple):
    url: str
    """Where the redirects ended."""
    body: bytes | None
    """None if the server says that the page has not changed."""
    file_name: str
    etag: str
    last_modified: str

    @property
    def modified_on(self) -> str:
        try:
            return parsedate_to_datetime(self.last_modified).date().isoformat()
        except (TypeError, ValueError):
            return ""


def is_internal(url: str) -> bool:
    try:
        addresses = socket.getaddrinfo(urlsplit(url).hostname, None)
    except (OSError, ValueError):
        return False
    return any(not ipaddress.ip_address(address[4][0]).is_global for address in addresses)


class _Redirects(urllib.request.HTTPRedirectHandler):
    def http_error_308(self, req: urllib.request.Request, fp: Any, _: int, *details: Any) -> Any:
        """Python 3.10 follows no 308. To a GET it means the same as a 307."""
        return self.http_error_307(req, fp, HTTPStatus.TEMPORARY_REDIRECT, *details)

    def redirect_request(self, req: urllib.request.Request, *details: Any) -> urllib.request.Request | None:
        target = details[-1]
        # A public page must not be able to pull a private service's reply into the knowledge base.
        if not is_url(target) or (is_internal(target) and not is_internal(req.full_url)):
            raise FetchError(
                f"it redirects to {target}, which is not followed. Name that address.", req.full_url
            )
        return super().redirect_request(req, *details)


def fetch(url: str, *, timeout: float = 20, validators: Stamp | None = None) -> Response:
    known: Stamp = validators or {}
    conditions = {"If-None-Match": known.get("etag"), "If-Modified-Since": known.get("last_modified")}
    if conditions["If-None-Match"]:
        del conditions["If-Modified-Since"]  # It is only exact to the second.
    headers = {"User-Agent": f"loccit/{__version__}", **{k: v for k, v in conditions.items() if v}}
    try:
        request = urllib.request.Request(_encoded(url), headers=headers)
        # Some sites redirect until their cookie comes back. Cookies last for this one fetch.
        opener = urllib.request.build_opener(_Redirects, urllib.request.HTTPCookieProcessor)
        with opener.open(request, timeout=timeout) as reply:
            body = _decoded(
                _read(reply, url, time.monotonic() + timeout * _TIMEOUTS_PER_DOWNLOAD), reply.headers, url
            )
            name = _file_name(reply.url, reply.headers.get_content_type())
            return Response(
                reply.url, body, name, reply.headers.get("ETag", ""), reply.headers.get("Last-Modified", "")
            )
    except urllib.error.HTTPError as error:
        error.close()
        if error.code == HTTPStatus.NOT_MODIFIED:
            return Response(error.url, None, "", known.get("etag", ""), known.get("last_modified", ""))
        is_redirect = error.code < HTTPStatus.BAD_REQUEST
        meaning = "too many redirects" if is_redirect else _CAUSES.get(error.code, "request failed")
        gone = error.code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
        raise FetchError(f"{meaning} (HTTP {error.code})", url, gone=gone) from None
    except (OSError, ValueError, zlib.error, http.client.HTTPException) as error:
        failure = getattr(error, "reason", error)
        reason = f"timed out after {timeout:g} s" if isinstance(failure, TimeoutError) else str(failure)
        raise FetchError(f"could not be fetched: {reason}", url) from None


def _encoded(url: str) -> str:
    parts, safe = urlsplit(url), "%/:=&?~+!$,;'@()*[]"
    host = parts.netloc.encode("idna").decode()
    return parts._replace(netloc=host, path=quote(parts.path, safe), query=quote(parts.query, safe)).geturl()


def _read(reply: http.client.HTTPResponse, url: str, deadline: float) -> bytes:
    body = bytearray()
    while len(body) + (reply.length or 0) <= LARGEST_PAGE:
        block = reply.read1(_BLOCK_BYTES)
        if not block:
            if reply.length:
                raise FetchError("the download was cut short", url)
            return bytes(body)
        if time.monotonic() > deadline:
            raise FetchError("could not be fetched: the download timed out", url)
        body += block
    raise _too_large(url)


def _too_large(url: str) -> FetchError:
    return FetchError(f"over the limit of {LARGEST_PAGE >> 20} MB. Download it and name the file.", url)


def _decoded(body: bytes, headers: http.client.HTTPMessage, url: str) -> bytes:
    if headers.get("Content-Encoding", "").lower() == "gzip":
        body = zlib.decompressobj(wbits=_GZIP_WINDOW).decompress(body, LARGEST_PAGE + 1)
        if len(body) > LARGEST_PAGE:
            raise _too_large(url)
    charset = headers.get_content_charset()
    if not charset or headers.get_content_maintype() != "text":
        return body
    try:
        # The byte-order mark outranks whatever the page itself declares.
        return body.decode(charset).lstrip("\ufeff").encode("utf-8-sig")
    except (LookupError, ValueError):
        return body


def _file_name(url: str, content_type: str) -> str:
    """A name from which the readers can tell the format."""
    name = posixpath.basename(urlsplit(url).path) or "page"
    if content_type in ("text/plain", "application/octet-stream"):
        return name
    return name + (mimetypes.guess_extension(content_type) or "")
