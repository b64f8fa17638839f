"""The console's own chat."""

from playwright.sync_api import Page, Route, expect

from .visit import Site, button, confirm, look

MARKUP = "<img src=x> <b>not bold</b> &amp;"


def new_chat(site: Site) -> Page:
    page = site.desktop("#/conversations")
    button(page, "New").click()
    return page


def say(page: Page, text: str) -> None:
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox")).to_have_value("")


def renders_answers_and_keeps_text_as_text(site: Site) -> None:
    page = new_chat(site)
    log = page.get_by_role("log")
    say(page, f"{MARKUP} **as typed**")
    expect(log.locator(".markdown")).to_contain_text("<img src=x> <b>not bold</b>")
    expect(log.locator(".user .text")).to_have_text([f"{MARKUP} **as typed**"])
    say(page, "Compare the trains")
    expect(log.get_by_role("cell", name="349")).to_be_visible()
    expect(log.get_by_role("listitem")).to_have_count(2)
    expect(log.locator(".markdown pre")).to_have_text("book --train 08:10")
    expect(log.get_by_role("link")).to_have_attribute("href", "https://trains.example/")
    expect(page.locator("main img, main b, .draft")).to_have_count(0)
    look(page, "chat")


def looks_the_same_after_a_reload(site: Site) -> None:
    page = new_chat(site)
    log = page.get_by_role("log")
    say(page, "Fail")
    expect(log.locator(".error")).to_contain_text("reported an error")
    say(page, "Ask me")
    expect(button(log, "Hangzhou")).to_be_visible()
    expect(log.locator(".working, .draft, .queued")).to_have_count(0)
    page.get_by_role("textbox").fill("half a thought")
    before = log.inner_text()
    page.reload()
    expect(log).to_have_text(before, use_inner_text=True)
    expect(page.get_by_role("textbox")).to_have_value("half a thought")
    look(page, "reloaded")
    button(log, "Hangzhou").click()
    expect(log.get_by_role("button")).to_have_count(0)


def sends_once_when_the_response_is_lost(site: Site) -> None:
    def lose_response(route: Route) -> None:
        route.fetch()
        route.abort()

    page = new_chat(site)
    page.route("**/chat", lose_response, times=1)
    page.get_by_role("textbox").fill("Pay once")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("it will not run twice")
    page.reload()
    button(page, "Send").click()
    expect(page.get_by_role("textbox")).to_have_value("")
    say(page, "And that is all")
    expect(page.locator(".markdown")).to_have_text(["echo: Pay once", "echo: And that is all"])


def takes_and_gives_files(site: Site) -> None:
    page = new_chat(site)
    page.locator("input[type=file]").set_input_files({"name": "账单.txt", "mimeType": "text/plain", "buffer": b"42 kr"})
    expect(button(page, "Remove 账单.txt")).to_be_visible()
    say(page, "Keep this")
    with page.expect_download() as saving:
        page.get_by_role("log").get_by_role("button", name="账单.txt").click()
    assert saving.value.path().read_bytes() == b"42 kr"
    page.get_by_role("link", name="Files").click()
    expect(page.get_by_role("complementary")).to_contain_text("账单.txt5 B")


def lets_no_name_reverse_what_follows_it(site: Site) -> None:
    page = new_chat(site)
    button(page, "Rename").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Eve\u202e")
    confirm(page, "Save")
    heading = page.get_by_role("heading", name="Eve")
    assert heading.text_content() == "Eve"


def shows_the_goals_card(site: Site) -> None:
    page = new_chat(site)
    say(page, "/goal Take your time")
    goal = page.get_by_role("group", name="Goal")
    expect(goal.locator(".badge")).to_have_text("working")
    expect(page.locator(".working")).to_be_visible()
    look(page, "card")
    button(goal, "Pause").click()
    expect(button(goal, "Resume")).to_be_visible()
    say(page, "/goal")
    button(page.get_by_role("log"), "Clear").last.click()
    expect(page.get_by_role("dialog")).to_contain_text("Take your time")
    confirm(page, "Clear")
    expect(goal).to_be_hidden()
