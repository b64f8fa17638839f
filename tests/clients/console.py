"""Uses the console in headless Chromium: console.py URL TOKEN.

tests/integration/api/console/browser.rs says what waits on the server, and checks afterwards what was done there.
Screenshots go to the folder that GOALPOST_TEST_SCREENSHOTS names, if it is set.
"""

import shutil
import sys

from console_checks import chat, faults, looks, views
from console_checks.visit import Site
from playwright.sync_api import expect, sync_playwright

# Those that only look come first: the others decide what waits.
CHECKS = (
    looks.signs_in_at_a_shared_address,
    looks.works_on_a_dark_chinese_phone,
    looks.works_from_the_keyboard,
    looks.remembers_its_language_and_theme,
    views.filters_goals_and_goes_back,
    views.shows_a_goals_evidence_and_course,
    views.finds_conversations_and_messages,
    views.shows_channels_and_gateways,
    faults.marks_a_frozen_server,
    faults.shows_a_long_number_whole,
    faults.takes_a_double_click_once,
    views.withdraws_a_grant,
    faults.asks_before_clearing_a_goal,
    faults.keeps_a_buttons_key_until_an_answer_comes,
    views.lets_in_promotes_and_revokes,
    views.removes_an_admin_and_gives_nothing_for_it,
    faults.offers_a_retry_again_for_a_reply_that_is_still_parked,
    views.retries_a_parked_reply,
    views.changes_schedules_and_memories,
    chat.renders_answers_and_keeps_text_as_text,
    chat.looks_the_same_after_a_reload,
    chat.sends_once_when_the_response_is_lost,
    chat.takes_and_gives_files,
    chat.lets_no_name_reverse_what_follows_it,
    chat.shows_the_goals_card,
)


def main() -> None:
    url, token = sys.argv[1:]
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "Chromium is not on PATH"
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        for check in CHECKS:
            print(check.__name__, file=sys.stderr)
            site = Site(browser, url, token)
            check(site)
            site.leave()


if __name__ == "__main__":
    main()
