"""Opening the console, and what must hold on every page of it."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Locator, Page, Request

OSLO = "Plan a weekend in Oslo"


@dataclass
class Site:
    browser: Browser
    url: str
    token: str
    problems: list[str] = field(default_factory=list)

    def desktop(self, address: str = "", *, signed_in: bool = True) -> Page:
        page = self.browser.new_page(viewport={"width": 1360, "height": 800}, locale="en-GB", color_scheme="light")
        return self._open(page, address, signed_in)

    def phone(self, locale: str) -> Page:
        page = self.browser.new_page(
            viewport={"width": 360, "height": 740}, locale=locale, color_scheme="dark", has_touch=True, is_mobile=True
        )
        return self._open(page, "", True)

    def _open(self, page: Page, address: str, signed_in: bool) -> Page:
        if signed_in:
            page.add_init_script(f"sessionStorage.setItem('token', {json.dumps(self.token)})")
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("console", self._note_line)
        page.on("request", self._note_request)
        page.goto(f"{self.url}/{address}")
        return page

    def _note_line(self, line: ConsoleMessage) -> None:
        """The browser also logs each request that a check makes fail."""
        if line.type in ("error", "warning") and "Failed to load resource" not in line.text:
            self.problems.append(line.text)

    def _note_request(self, request: Request) -> None:
        if not request.url.removeprefix("blob:").startswith(self.url):
            self.problems.append(request.url)

    def leave(self) -> None:
        for context in self.browser.contexts:
            context.close()
        assert not self.problems, self.problems


def look(page: Page, name: str) -> None:
    """Checks that nothing scrolls sideways, and takes a screenshot."""
    too_wide = page.locator("html, header nav, main, .transcript, .scroll").evaluate_all(
        "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).map(node => node.cloneNode().outerHTML)"
    )
    assert not too_wide, (name, too_wide)
    if folder := os.environ.get("GOALPOST_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


def region(page: Page, name: str) -> Locator:
    return page.get_by_role("region", name=name, exact=True)


def card(page: Page, text: str) -> Locator:
    return page.get_by_role("article").filter(has_text=text)


def confirm(page: Page, name: str) -> None:
    button(page.get_by_role("dialog"), name).click()
