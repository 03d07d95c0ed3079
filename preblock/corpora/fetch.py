"""One file over HTTP, going on from where an earlier try stopped."""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import requests

from preblock.errors import PreblockError

CHUNK_BYTES = 1 << 16
MAX_BYTES = 4 * 10**9


def fetch(
    url: str,
    path: Path,
    timeout_s: float,
    show_progress: Callable[[float], None] = lambda share: None,
) -> None:
    """On an error, `path` keeps what arrived. `timeout_s` bounds each wait, not the whole."""
    # Podcast hosts splice in adverts, so two halves are joined only if the file is unchanged.
    version_path = path.with_name(f"{path.name}.version")
    headers = {"Accept-Encoding": "identity"}
    if path.exists() and version_path.exists() and (version := version_path.read_text()):
        headers |= {"Range": f"bytes={path.stat().st_size}-", "If-Range": version}
    try:
        with requests.get(url, headers=headers, stream=True, timeout=timeout_s) as reply:
            if (
                reply.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
                and "Range" in headers
            ):
                path.unlink()
                return fetch(url, path, timeout_s, show_progress)
            if not reply.ok:
                raise PreblockError(f"HTTP {reply.status_code} {reply.reason}")
            with path.open(
                "ab" if reply.status_code == HTTPStatus.PARTIAL_CONTENT else "wb"
            ) as file:
                version_path.write_text(
                    reply.headers.get("ETag") or reply.headers.get("Last-Modified", "")
                )
                total_bytes = file.tell() + int(reply.headers.get("Content-Length", 0))
                for chunk in reply.iter_content(CHUNK_BYTES):
                    if max(total_bytes, file.tell()) > MAX_BYTES:
                        raise PreblockError(f"larger than the limit of {MAX_BYTES // 10**9} GB")
                    file.write(chunk)
                    show_progress(file.tell() / max(total_bytes, file.tell()))
    except requests.RequestException as error:
        raise PreblockError(_reason(error, timeout_s)) from error
    version_path.unlink()


def _reason(error: requests.RequestException, timeout_s: float) -> str:
    if "timed out" in str(error):
        return f"the host stalled for {timeout_s:g} s"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer broke off"
    return "cannot connect" if isinstance(error, requests.ConnectionError) else str(error)
