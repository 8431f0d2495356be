"""The page of `analyze explore`, in Chromium."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers.project import analyze, tool

MARKUP = "</script><img src=x onerror=\"document.title='run'\"> $data"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explore")
    (folder / "mine" / "facts").mkdir(parents=True)
    (folder / "mine" / "facts" / "note.pseudo").write_text(
        f"@instruction s_mov_b32\n@erratum {MARKUP}\nD0.b32 = S0.b32"
    )
    result = analyze(
        "explore", "-o", "page.html", "--isa", "cdna4", "--isa", "gfx1201", "--overlay", "mine", cwd=folder
    )
    assert result.returncode == 0, result.stderr
    # Two of the five targets, whose page must stay under 10 MB.
    assert (folder / "page.html").stat().st_size < 4e6
    return (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"), args=quiet)


@pytest.fixture
def page(browser, address):
    """No test may cause a request or a script error."""
    page, problems = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith(address) or problems.append(request.url))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(address)
    expect(page.locator("#count")).to_contain_text(" of ", timeout=30_000)
    yield page
    page.close()
    assert problems == []


def listed(page):
    return page.locator("#list a")


def test_filters_and_chart(page):
    page.get_by_label("Property").select_option("reads_scc")
    expect(listed(page)).to_have_count(9)
    page.get_by_label("Search").fill("CSELECT 64")
    expect(listed(page)).to_have_text(["s_cselect_b64"])
    page.get_by_label("Search").fill("")
    page.get_by_label("Property").select_option("")
    page.locator("#chart button[value=VALU_Trans]").click()
    expect(listed(page)).to_have_count(20)
    expect(page.locator("#chart button[value=VALU_Trans] .number")).to_have_text("20")
    page.get_by_label("Target").select_option("rdna4")
    expect(listed(page).filter(has_text="v_s_rcp_f32")).to_have_count(1)


def test_a_link_opens_the_instruction_with_its_proof_and_counterpart(page, address):
    page.goto(f"{address}#target=cdna4&name=s_andn1_saveexec_b64")
    page.reload()
    expect(page.locator("h2")).to_have_text("s_andn1_saveexec_b64", timeout=30_000)
    page.get_by_text("writes_exec", exact=True).last.click()
    expect(page.locator("details[open] pre")).to_contain_text("rules/isa/properties.dl")
    expect(page.locator("#detail")).to_contain_text("sop1")
    page.locator("#detail").get_by_role("link", name="s_and_not0_saveexec_b64").click()
    expect(page).to_have_title("s_and_not0_saveexec_b64 on rdna4")
    page.go_back()
    expect(page).to_have_title("s_andn1_saveexec_b64 on cdna4")


def test_the_keyboard_is_enough(page):
    page.keyboard.press("/")
    page.keyboard.type("s_min_")  # ds_min_* match too, but come later.
    for key in ("Enter", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("h2")).to_have_text("s_min_u32")
    assert "name=s_min_u32" in page.url
    while page.evaluate("document.activeElement.textContent") != "tree":
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.closest('main') !== null")
    page.keyboard.press("Enter")
    expect(page.locator("details[open] pre")).to_contain_text("ternary")


def test_users_text_stays_text(page, address):
    page.goto(f"{address}#name=s_mov_b32")
    expect(page.locator("#detail")).to_contain_text(MARKUP)
    page.goto(f"{address}#target=constructor&name=<b>__proto__")
    expect(page.locator("#detail")).to_have_text("cdna4 has no instruction <b>__proto__.")
    expect(page.locator("img, b")).to_have_count(0)


def test_a_wrong_path_is_refused(tmp_path):
    result = analyze("explore", "-o", tmp_path / "absent" / "page.html")
    assert result.returncode == 2
    assert "a folder that exists" in result.stderr
