"""Fetching from a forum as a polite guest: one page at a time, seldom, and under our own name."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from time import monotonic, sleep

import httpx
import truststore
from protego import Protego

from pbp.forum.limits import MAX_PAGE_BYTES
from pbp.refusal import Refusal

PAUSE_SECONDS = 1.0
PATIENCE_SECONDS = 30
"""The longest that we wait for a page, or pause when a forum asks us to try again later."""
LONGEST_PAUSE_SECONDS = 120
MAX_REDIRECTS = 5
_USUAL_WAIT = timedelta(minutes=30)
_LONGEST_WAIT = timedelta(days=7)
_SAVE_IT = "Save the thread's pages from your browser, and give those to “pbp import”."


class TurnedAway(Refusal):
    """The forum does not want our visits, so we do not come back by ourselves."""


class NoSuchPage(Refusal):
    pass


class AskedToWait(Refusal):
    def __init__(self, host: str, wait: timedelta) -> None:
        minutes = max(round(wait / timedelta(minutes=1)), 1)
        super().__init__(f"{host} is busy, and asks us to wait. Try again in {minutes} min.")
        self.wait = wait


class ForumClient:
    """Talks to the host of one address, and to no other."""

    def __init__(self, url: str) -> None:
        try:
            self._home = httpx.URL(url)
        except httpx.InvalidURL:
            raise Refusal(f"{url} is not a web address.") from None
        self._host = self._home.host
        self._http = httpx.Client(
            headers={"User-Agent": f"pbp/{version('pbp')} (a game master's vote counter)"},
            timeout=PATIENCE_SECONDS,
            verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )
        self._robots: Protego | None = None
        self._last_request: float | None = None

    def close(self) -> None:
        self._http.close()

    def is_home(self, url: str | httpx.URL) -> bool:
        with suppress(httpx.InvalidURL):
            other = httpx.URL(url)
            is_as_safe = other.scheme in ("https", self._home.scheme)
            return is_as_safe and (other.host, other.port) == (self._host, self._home.port)
        return False

    def get(self, url: str) -> tuple[str, str | bytes]:
        """Return a page's final address and its content, as text if the server names a charset."""
        if self._robots is None:
            self._robots = self._read_robots()
        response, content = self._follow(httpx.URL(url))
        status = response.status_code
        if status in (401, 403) or "cf-mitigated" in response.headers:
            raise TurnedAway(f"{self._host} does not let pbp in (HTTP {status}). {_SAVE_IT}")
        if status in (404, 410):
            raise NoSuchPage(
                f"There is no page at {response.url} (HTTP {status}). Check the address."
            )
        if status != 200:
            raise self._failing(status)
        if not response.charset_encoding:
            return str(response.url), content
        return str(response.url), content.decode(response.encoding or "utf-8", "replace")

    def _read_robots(self) -> Protego:
        response, content = self._follow(self._home.join("/robots.txt"))
        if response.is_server_error and "cf-mitigated" not in response.headers:
            raise self._failing(response.status_code)
        return Protego.parse(content.decode(errors="replace") if response.is_success else "")

    def _failing(self, status: int) -> Refusal:
        return Refusal(f"{self._host} is not working just now (HTTP {status}). Try again later.")

    def _follow(self, url: httpx.URL) -> tuple[httpx.Response, bytes]:
        has_waited = False
        for _ in range(MAX_REDIRECTS + 1):
            if not self.is_home(url):
                raise Refusal(
                    f"{self._host} points to {url}, and pbp does not follow it to another host. "
                    "If the thread is there, give that address."
                )
            if self._robots and not self._robots.can_fetch(str(url), "pbp"):
                raise TurnedAway(f"The robots.txt of {self._host} bars {url}. {_SAVE_IT}")
            response, content = self._request(url)
            if (wait := _wait_asked(response)) is not None:
                if has_waited or wait.total_seconds() > PATIENCE_SECONDS:
                    raise AskedToWait(self._host, wait)
                sleep(wait.total_seconds())
                has_waited = True
            elif response.next_request:
                url = response.next_request.url
            else:
                return response, content
        raise Refusal(f"{self._host} sends us round in circles. {_SAVE_IT}")

    def _request(self, url: httpx.URL) -> tuple[httpx.Response, bytes]:
        pause = max(PAUSE_SECONDS, (self._robots and self._robots.crawl_delay("pbp")) or 0)
        if pause > LONGEST_PAUSE_SECONDS:
            raise TurnedAway(f"{self._host} asks for {pause:.0f} s between pages. {_SAVE_IT}")
        if self._last_request is not None:
            sleep(max(self._last_request + pause - monotonic(), 0))
        began, content = monotonic(), bytearray()
        try:
            with self._http.stream("GET", url) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > MAX_PAGE_BYTES:
                        raise Refusal(f"{url} is over the limit of {MAX_PAGE_BYTES // 10**6} MB.")
                    if monotonic() - began > PATIENCE_SECONDS:
                        raise httpx.ReadTimeout("timed out")
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Refusal(
                f"{self._host} cannot be reached ({error}). Check the address, or try again later."
            ) from None
        self._last_request = monotonic()
        return response, bytes(content)


def _wait_asked(response: httpx.Response) -> timedelta | None:
    asked = response.headers.get("Retry-After", "").strip()
    if response.status_code != 429 and not (response.status_code == 503 and asked):
        return None
    wait = _USUAL_WAIT
    with suppress(ValueError, TypeError, OverflowError):
        wait = (
            timedelta(seconds=int(asked))
            if asked.isdecimal()
            else parsedate_to_datetime(asked) - datetime.now(UTC)
        )
    return min(max(wait, timedelta()), _LONGEST_WAIT)
