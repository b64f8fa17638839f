"""Uses the console in headless Chromium: console.py URL TOKEN.

The test that runs this leaves a goal, an approval, a pairing request and a parked reply waiting.
Screenshots go to the folder that GOALPOST_TEST_SCREENSHOTS names, if it is set.
"""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

MARKUP = "<img src=x> <b>not bold</b> &amp;"
OSLO = "Plan a weekend in Oslo"


def look(page: Page, name: str) -> None:
    """Checks that nothing scrolls sideways, and takes a screenshot."""
    too_wide = page.locator("html, main, .transcript, .list").evaluate_all(
        "nodes => nodes.filter(node => node.scrollWidth > node.clientWidth).map(node => node.cloneNode().outerHTML)"
    )
    assert not too_wide, (name, too_wide)
    if folder := os.environ.get("GOALPOST_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{name}.png")


def brightness(page: Page) -> int:
    colour: str = page.locator("body").evaluate("node => getComputedStyle(node).backgroundColor")
    return int(colour.removeprefix("rgb(").split(",")[0])


def is_unexpected(line: ConsoleMessage) -> bool:
    """The browser also logs the 401 that the wrong token gets."""
    return line.type in ("error", "warning") and "401" not in line.text


def watch(page: Page, url: str, problems: list[str]) -> None:
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: problems.append(line.text) if is_unexpected(line) else None)
    page.on("request", lambda request: None if request.url.startswith(url) else problems.append(request.url))
    page.goto(url)


def signs_in(page: Page, token: str) -> None:
    page.get_by_label("API token").fill("not the token")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That is not this server's token")).to_be_visible()
    look(page, "sign-in")
    page.get_by_label("API token").fill(f" {token} ")
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("region", name="Channels")).to_contain_text("Listening")
    assert not page.context.cookies() and token not in page.url
    look(page, "overview")


def decides_what_waits(page: Page) -> None:
    for region, shows, button, then in (
        ("Approvals", "release-notes.md", "Approve", "No tool is waiting"),
        ("Pairing requests", "Sam", "Let in", "Nobody is asking"),
        ("Parked replies", "nightly export", "Retry", "No reply is stuck"),
    ):
        section = page.get_by_role("region", name=region)
        expect(section).to_contain_text(shows)
        section.get_by_role("button", name=button).click()
        expect(section).to_contain_text(then)


def shows_a_goal_and_its_audit(page: Page) -> None:
    page.get_by_role("link", name="Conversations").click()
    page.get_by_role("link", name=OSLO).click()
    expect(page.get_by_role("log")).to_contain_text("2,278 kr")
    expect(page.get_by_role("img", name="Met", exact=True)).to_have_count(2)
    expect(page.get_by_role("textbox")).to_have_count(0)
    look(page, "goal")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator(".goal")).to_have_count(0)
    page.get_by_role("main").get_by_role("link", name="Audit").click()
    expect(page.locator(".timeline")).to_contain_text("calculator")
    expect(page.locator(".timeline li").last).to_contain_text("cleared")
    look(page, "audit")


def chats_in_plain_text(page: Page) -> None:
    page.get_by_role("link", name="Conversations").click()
    page.get_by_role("button", name="New chat").click()
    page.get_by_role("textbox").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".bubble .text")).to_have_text([MARKUP, f"echo: {MARKUP}"])
    expect(page.locator(".draft")).to_have_count(0)
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()
    expect(page.locator("main img, main b")).to_have_count(0)
    page.get_by_role("textbox").fill("/help")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".notice")).to_contain_text("/goal from-chat")
    look(page, "chat")


def remembers_its_looks_and_signs_out(page: Page) -> None:
    assert brightness(page) > 200
    page.get_by_role("button", name="light and dark").click()
    page.get_by_role("button", name="中文").click()
    page.reload()
    expect(page.get_by_role("button", name="发送")).to_be_visible()
    assert brightness(page) < 50
    page.get_by_role("button", name="退出").click()
    expect(page.get_by_label("API 令牌")).to_be_visible()


def works_on_a_dark_chinese_phone(browser: Browser, url: str, token: str, problems: list[str]) -> None:
    page = browser.new_page(viewport={"width": 360, "height": 740}, locale="zh-CN", color_scheme="dark", has_touch=True)
    watch(page, url, problems)
    page.get_by_label("API 令牌").fill(token)
    page.get_by_role("button", name="登录").tap()
    expect(page.get_by_role("region", name="渠道")).to_contain_text("接收正常")
    assert brightness(page) < 50
    look(page, "phone-overview")
    page.get_by_role("link", name="对话").tap()
    page.get_by_role("link", name=OSLO).tap()
    expect(page.get_by_role("button", name="清除")).to_be_in_viewport()
    look(page, "phone-goal")
    page.get_by_role("link", name="返回列表").tap()
    page.get_by_role("link", name="release notes").tap()
    expect(page.get_by_role("button", name="批准")).to_be_in_viewport()
    look(page, "phone-approval")
    page.close()


def main() -> None:
    url, token = sys.argv[1:]
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "Chromium is not on PATH"
    expect.set_options(timeout=30_000)
    problems: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        page = browser.new_page(viewport={"width": 1280, "height": 680}, locale="en-GB", color_scheme="light")
        watch(page, url, problems)
        signs_in(page, token)
        works_on_a_dark_chinese_phone(browser, url, token, problems)
        decides_what_waits(page)
        shows_a_goal_and_its_audit(page)
        chats_in_plain_text(page)
        remembers_its_looks_and_signs_out(page)
    assert not problems, problems


if __name__ == "__main__":
    main()
