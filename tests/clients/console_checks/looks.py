"""Signing in, a phone, the other language and theme, and the keyboard."""

import re

from playwright.sync_api import Page, expect

from .visit import OSLO, Site, button, look, region


def brightness(page: Page) -> int:
    colour: str = page.locator("body").evaluate("node => getComputedStyle(node).backgroundColor")
    return int(colour.removeprefix("rgb(").split(",")[0])


def signs_in_at_a_shared_address(site: Site) -> None:
    page = site.desktop("#/people?q=bob", signed_in=False)
    page.get_by_label("API token").fill("not the token")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That is not this server's token")).to_be_visible()
    look(page, "sign-in")
    page.get_by_label("API token").fill(f" {site.token} ")
    button(page, "Sign in").click()
    expect(page.get_by_role("searchbox")).to_have_value("bob")
    expect(page.locator("a.row")).to_have_text([re.compile("^Bob")])
    assert not page.context.cookies() and site.token not in page.url
    button(page, "Sign out").click()
    expect(page.get_by_label("API token")).to_be_visible()


def assert_in_chinese(page: Page) -> None:
    """Names, and what people and the model wrote, are in no element of these kinds."""
    labels = page.locator("nav a, button:not(.file, .quiet), .badge, section > h2, dt, .empty, .timeline h3")
    texts = [re.sub("Token|/[a-z]+", "", text) for text in labels.all_text_contents()]
    english = [text for text in texts if re.search("[A-Za-z]{2}", text)]
    assert not english, english


def works_on_a_dark_chinese_phone(site: Site) -> None:
    page = site.phone("zh-CN")
    expect(region(page, "等你处理").get_by_role("button", name="批准").first).to_be_in_viewport()
    assert brightness(page) < 50
    for name, tab, row, shows in (
        ("goals", "目标", "", OSLO),
        ("goal", "", OSLO, "时间线"),
        ("conversations", "对话", "", "Ada"),
        ("conversation", "", "Bob", "release-notes.md"),
        ("people", "成员", "", "在配置的 admins 名单中"),
        ("person", "", "Bob", "长期授权"),
        ("schedules", "定时任务", "", "stretch"),
        ("memories", "记忆", "", "vegetarian"),
        ("system", "系统", "", "接收正常"),
    ):
        if tab:
            page.get_by_role("banner").get_by_role("link", name=tab).tap()
        else:
            page.locator("a.row").filter(has_text=row).first.tap()
        expect(page.get_by_role("main")).to_contain_text(shows)
        assert_in_chinese(page)
        look(page, f"phone-{name}")
    page = site.phone("en")
    expect(region(page, "Needs you").get_by_role("article").first).to_be_visible()
    look(page, "phone-english")


def works_from_the_keyboard(site: Site) -> None:
    page = site.desktop("#/conversations")
    expect(page.locator("a.row").first).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.insert_text("ada")
    expect(page.locator(".side .list").first.locator("a.row")).to_have_count(1)
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    expect(page.locator("a.row").first).to_be_focused()
    # Two reads, so that the first has been drawn.
    for _ in range(2):
        with page.expect_response(re.compile(r"/conversations\?q=ada")):
            pass
    page.keyboard.press("Enter")
    expect(page.get_by_role("log")).to_contain_text(OSLO)


def remembers_its_language_and_theme(site: Site) -> None:
    page = site.desktop()
    button(page, "Switch between light and dark").click()
    button(page, "中文").click()
    expect(region(page, "等你处理")).to_be_visible()
    page.reload()
    expect(page.locator("a.row").filter(has_text=OSLO)).to_contain_text("等待答复")
    assert brightness(page) < 50
    look(page, "dark-goals")
