"""Each view, as an operator uses it."""

import re

from playwright.sync_api import expect

from .visit import OSLO, Site, button, card, confirm, look, region


def filters_goals_and_goes_back(site: Site) -> None:
    page = site.desktop()
    oslo = page.get_by_role("link", name=OSLO)
    expect(oslo).to_contain_text("Ada")
    expect(region(page, "By day").get_by_role("img")).to_have_count(3)
    expect(page.locator(".bars i.cost").last).to_be_visible()
    look(page, "goals")
    page.get_by_role("link", name=re.compile("^Cleared")).click()
    expect(oslo).to_be_hidden()
    page.go_back()
    expect(oslo).to_be_visible()
    page.get_by_label("Person").select_option(label="Bob")
    expect(oslo).to_be_hidden()
    page.reload()
    expect(page.get_by_label("Person").locator(":checked")).to_have_text("Bob")


def shows_a_goals_evidence_and_course(site: Site) -> None:
    page = site.desktop()
    page.get_by_role("link", name=OSLO).click()
    criteria = region(page, "Criteria")
    expect(criteria.get_by_role("img", name="Met", exact=True)).to_have_count(2)
    expect(criteria).to_contain_text("it comes to 2,278 kr")
    expect(criteria).to_contain_text("Verifier: No weekend has been named.")
    expect(region(page, "Timeline")).to_contain_text("Checked: 2 of 3 met")
    look(page, "goal")
    page.get_by_role("link", name="Its conversation").click()
    page.get_by_role("link", name="Audit").click()
    expect(page.get_by_role("complementary")).to_contain_text("calculator")
    expect(page.get_by_role("log")).to_contain_text("2,278 kr")
    expect(page.get_by_role("textbox")).to_have_count(0)
    look(page, "conversation")


def finds_conversations_and_messages(site: Site) -> None:
    page = site.desktop("#/conversations")
    page.get_by_role("searchbox").fill("发票")
    match = region(page, "In messages").get_by_role("link").first
    expect(match.locator("mark").first).to_have_text("发票")
    match.click()
    expect(page.locator(".found")).to_contain_text("发票")
    expect(page.get_by_text("This is an earlier thread.")).to_be_visible()
    page.get_by_role("link", name="Threads").click()
    look(page, "search")
    page.get_by_role("link", name="The current thread").click()
    expect(page.get_by_role("log")).to_contain_text("payment.txt")


def shows_channels_and_gateways(site: Site) -> None:
    page = site.desktop("#/system")
    expect(region(page, "Channels")).to_contain_text("Listening")
    expect(region(page, "Gateways")).to_contain_text("Answering")
    expect(region(page, "Gateways")).to_contain_text("The model's provider reported an error")
    expect(region(page, "Turns that failed")).to_contain_text("Bob")
    look(page, "system")
    page.get_by_role("link", name="Audit record").click()
    page.locator("a.row").last.click()
    expect(page.get_by_text("Full record").first).to_be_visible()


def lets_in_promotes_and_revokes(site: Site) -> None:
    page = site.desktop("#/people")
    expect(page.locator("a.row").filter(has_text="Ada")).to_contain_text("Listed under admins")
    look(page, "people")
    button(card(page, "Sam"), "Let in").click()
    page.locator("a.row").filter(has_text="Sam").click()
    expect(page.get_by_role("heading", name="Sam", level=1)).to_be_visible()
    expect(page.get_by_text("Let in by pairing")).to_be_visible()
    for change, then in (("Make admin", "Made an admin"), ("Revoke", "Neither listed nor"), ("Pair", "by pairing")):
        button(page, change).click()
        confirm(page, change)
        expect(page.get_by_text(then)).to_be_visible()
    look(page, "person")


def removes_an_admin_and_gives_nothing_for_it(site: Site) -> None:
    page = site.desktop("#/people")
    page.locator("a.row").filter(has_text="Bob").click()
    for change, then in (("Make admin", "Made an admin"), ("Remove as admin", "Listed under allow")):
        button(page, change).click()
        expect(page.get_by_role("dialog")).to_contain_text("telegram:")
        confirm(page, change)
        expect(page.get_by_text(then)).to_be_visible()
    expect(button(page, "Revoke")).to_have_count(0)


def retries_a_parked_reply(site: Site) -> None:
    page = site.desktop()
    button(card(page, "nightly export"), "Retry").click()
    expect(card(page, "nightly export")).to_be_hidden()


def changes_schedules_and_memories(site: Site) -> None:
    page = site.desktop("#/schedules")
    expect(card(page, "stretch")).to_contain_text("Next in 5 hr")
    button(card(page, "stretch"), "Pause").click()
    expect(card(page, "stretch")).to_contain_text("Paused")
    look(page, "schedules")
    page.get_by_role("link", name="Memories").click()
    expect(card(page, "vegetarian")).to_contain_text("Bob")
    look(page, "memories")
    button(card(page, "vegetarian"), "Delete").click()
    confirm(page, "Delete")
    expect(card(page, "vegetarian")).to_be_hidden()


def withdraws_a_grant(site: Site) -> None:
    page = site.desktop()
    page.get_by_role("link", name=OSLO).click()
    button(page, "Run unattended").click()
    confirm(page, "Run unattended")
    expect(page.get_by_text("Runs unattended")).to_be_visible()
    page.get_by_role("link", name="Ada", exact=True).click()
    button(region(page, "Grants"), "Withdraw").click()
    look(page, "grant")
    confirm(page, "Withdraw")
    expect(region(page, "Grants")).to_contain_text("hold none")
