"""Buttons that must be safe, and data that must not mislead."""

from playwright.sync_api import Route, expect

from .visit import OSLO, Site, button, card, confirm, look, region


def marks_a_frozen_server(site: Site) -> None:
    page = site.desktop("#/system")
    expect(region(page, "Channels")).to_contain_text("Listening")
    warning = page.get_by_role("alert")
    expect(warning).to_be_hidden()
    unanswered: list[Route] = []
    page.route("**/api/**", lambda route: unanswered.append(route))
    # Sooner than a request is given up.
    expect(warning).to_contain_text("Out of date", timeout=12_000)
    look(page, "stale")
    for route in unanswered:
        route.continue_()
    page.unroute("**/api/**")
    expect(warning).to_be_hidden()


def shows_a_long_number_whole(site: Site) -> None:
    page = site.desktop()
    expect(card(page, "payment.txt")).to_contain_text("9007199254740993")
    expect(card(page, "payment.txt")).not_to_contain_text('"path"')
    page.goto(f"{site.url}/#/conversations")
    page.locator("a.row").filter(has_text="Carol").first.click()
    expect(page.locator(".tool_call pre").last).to_contain_text("9007199254740993")


def takes_a_double_click_once(site: Site) -> None:
    page = site.desktop()
    presses: list[str] = []
    page.on("request", lambda request: presses.append(request.url) if request.method == "POST" else None)
    first, second = card(page, "release-notes.md"), card(page, "payment.txt")
    expect(button(second, "Approve")).to_be_visible()
    # It clicks on the next card in the very moment in which that has moved up.
    first.evaluate(
        """first => {
            const next = first.nextElementSibling.querySelector("button");
            let clickedAt;
            first.addEventListener("click", () => (clickedAt ??= performance.now()));
            window.gone = new Promise(done => new MutationObserver(() => {
                if (first.isConnected) return;
                next.click();
                done([first.textContent, performance.now() - clickedAt]);
            }).observe(first.parentElement, { childList: true }));
        }"""
    )
    button(first, "Approve").dblclick()
    said, kept_ms = page.evaluate("window.gone")
    assert "Approved" in said and kept_ms >= 2000, (said, kept_ms)
    expect(button(second, "Approve")).to_be_enabled()
    assert len(presses) == 1, presses


def asks_before_clearing_a_goal(site: Site) -> None:
    page = site.desktop()
    page.get_by_role("link", name=OSLO).click()
    button(page, "Clear").dblclick()
    expect(page.get_by_role("dialog")).to_contain_text(OSLO)
    look(page, "question")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.reload()
    expect(page.locator(".badge")).to_have_text("needs an answer")
    button(page, "Clear").click()
    confirm(page, "Clear")
    expect(page.locator(".badge")).to_have_text("cleared")
    expect(page.locator(".timeline li").first).to_contain_text("Operator")


def keeps_a_buttons_key_until_an_answer_comes(site: Site) -> None:
    def run_now() -> str:
        button(card(page, "stretch"), "Run now").click()
        with page.expect_request("**/run") as sending:
            confirm(page, "Run now")
        return sending.value.headers["idempotency-key"]

    page = site.desktop("#/schedules")
    page.route("**/run", lambda route: route.abort())
    first = run_now()
    expect(page.get_by_role("status")).to_contain_text("it will not be done twice")
    page.reload()
    page.route("**/run", lambda route: route.fulfill(json={}))
    assert run_now() == first
    expect(page.locator("[aria-busy]")).to_have_count(0)
    assert run_now() != first


def offers_a_retry_again_for_a_reply_that_is_still_parked(site: Site) -> None:
    page = site.desktop()
    page.route("**/parked/retry", lambda route: route.fulfill(status=204))
    retry = button(card(page, "nightly export"), "Retry")
    with page.expect_response("**/parked/retry"):
        retry.click()
    expect(card(page, "nightly export")).to_contain_text("Being sent again")
    expect(retry).to_be_visible()
