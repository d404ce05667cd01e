"""The playground and the API's page, in headless Chromium."""

import re
import shutil

import pytest
from binaries import MARKUP, post, serve
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "put Chromium on PATH: apt-get install chromium"
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[only_loopback])


@pytest.fixture
def page(browser):
    """Fails its test if a script throws, or the page's own policy has to stop anything."""
    faults = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        yield page
    assert not faults


def ask(page, address, query):
    page.goto(f"http://{address}/")
    expect(page.get_by_label("Query")).to_be_focused()
    page.keyboard.type(query)
    tokens = post(address, "/classify", query=query, explain=True)["tokens"]
    expect(page.locator(".tokens bdi")).to_have_text([token["text"] for token in tokens])


def test_typing_shows_the_whole_answer(page, server):
    ask(page, server, "time in lisbon")
    answer = post(server, "/classify", query="time in lisbon", top_k=0, explain=True)
    expect(page.locator(".decision")).to_have_text("time")
    expect(page.locator(".parent")).to_have_text("Parent: facts")
    expect(page.locator(".version")).to_have_text("demo, version 1")
    expect(page.locator(".time")).to_have_text(re.compile(r"\d (µs|ms) in the server.*round trip"))
    weights = map(float, page.locator(".tokens .number").all_inner_texts())
    assert list(weights) == pytest.approx(
        [token["weight"] for token in answer["tokens"]], abs=0.006
    )

    scores = answer["intents"] + answer["parents"]
    expect(page.locator(".bars bdi")).to_have_text([scored["label"] for scored in scores])
    filled = "bar => parseFloat(getComputedStyle(bar, '::before').width) / bar.offsetWidth"
    shares = [bar.evaluate(filled) for bar in page.locator(".track").all()]
    assert shares == pytest.approx([scored["probability"] for scored in scores], abs=0.01)


def test_a_script_as_a_query_and_as_a_label_stays_text(page, server):
    ask(page, server, MARKUP)
    expect(page.locator(".bars bdi", has_text=MARKUP)).to_have_count(1)
    page.get_by_label("Query").fill("<script> alert lisbon")
    expect(page.locator(".decision")).to_have_text(MARKUP)
    expect(page.locator(".parent")).to_have_text("Parent: <i>markup</i>")
    expect(page.locator("main :is(script, b, i)")).to_have_count(0)
    expect(page).to_have_title("intentd playground")


def test_two_versions_are_compared_from_the_keyboard(page, server):
    ask(page, server, "time in lisbon")
    for key in ["Tab", "Tab", "ArrowDown", "ArrowDown"]:
        page.keyboard.press(key)
    expect(page.locator(".version")).to_have_text(["demo, version 1", "demo, version 2"])
    expect(page.get_by_role("status")).to_have_text("The two agree.")
    left, right = (card.bounding_box() for card in page.locator(".card").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]


def test_it_opens_on_the_default_model(page, repository, tmp_path):
    for name in ["first", "usual"]:
        shutil.copytree(repository / "demo", tmp_path / name)
    with serve(f"--models={tmp_path}", "--default-model=usual") as address:
        ask(page, address, "time in lisbon")
        expect(page.locator(".version")).to_have_text("usual, version 1")


def test_a_slow_reply_does_not_replace_a_newer_one(page, server):
    ask(page, server, "soccer score")
    held = []
    page.route("**/classify", lambda route: held.append(route), times=1)
    with page.expect_request("**/classify"):
        page.get_by_label("Query").fill("time in oslo")
    with page.expect_event("requestfailed"):
        page.get_by_label("Query").fill("weather in oslo")
    expect(page.locator(".decision")).to_have_text("weather")


def test_it_fits_a_phone_and_follows_dark_mode(page, server):
    page.set_viewport_size({"width": 320, "height": 640})
    ask(page, server, "time in " + "lisbon" * 12)
    page.get_by_label("Compare with").select_option(index=2)
    expect(page.locator(".card")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for scheme, is_dark in [("light", False), ("dark", True)]:
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        assert (int(re.search(r"\d+", colour)[0]) < 64) == is_dark


def test_a_long_query_loses_its_weights_and_a_longer_one_is_refused(page, server):
    ask(page, server, "time")
    page.get_by_label("Query").fill("time " * 100)
    expect(page.locator(".time")).to_contain_text("too long to weigh")
    page.get_by_label("Query").fill("time " * 600)
    expect(page.get_by_role("status")).to_contain_text("the limit is 512")
    expect(page.locator(".card")).to_have_count(0)


def test_it_asks_for_a_key_when_the_server_needs_one(page):
    with serve(INTENTD_API_KEY="sesame") as address:
        page.goto(f"http://{address}/")
        page.get_by_label("Query").fill("time in lisbon")
        page.get_by_label("API key").fill("sesame")
        page.keyboard.press("Enter")
        expect(page.locator(".decision")).to_have_text("time")


def test_the_docs_show_every_operation_and_send_its_example(page, bundled):
    page.goto(f"http://{bundled}/docs")
    paths = page.request.get(f"http://{bundled}/openapi.json").json()["paths"]
    expect(page.locator(".card")).to_have_count(sum(map(len, paths.values())))
    for name, field in [("classify", "top_k"), ("v2VersionInfer", "datatype")]:
        operation = page.locator(f"#{name}")
        operation.locator("summary").first.click()
        expect(operation.locator("dt", has_text=field).first).to_be_visible()
        operation.get_by_role("button", name="Send").click()
        expect(operation.get_by_role("status")).to_have_text(re.compile(r'^200.*"time"', re.S))
