"""The page of `analyze explore`, in Chromium."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

import analyzer
from analyzer.isa.targets import all_targets
from analyzer.knowledge.folders import Knowledge
from analyzer.report.explorer.matrices import layouts
from tests.helpers.project import analyze, tool

pytestmark = pytest.mark.sweep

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
    # A page of all targets must stay under 10 MB.
    assert (folder / "page.html").stat().st_size < 2e6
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


def opened(page, address, view):
    page.goto(f"{address}#{view}")
    return page.locator("h2")


def search(page, text):
    page.get_by_label("Search").fill("")
    page.get_by_label("Search").press_sequentially(text)
    page.keyboard.press("Enter")


def test_conditions_add_up(page):
    for name in ("reads_scc", "writes_scc"):
        page.get_by_label("Property").select_option(name)
    expect(listed(page)).to_have_text(["s_addc_u32", "s_subb_u32"])
    page.get_by_role("button", name="not writes_scc").click()
    expect(listed(page)).to_have_count(7)
    page.get_by_label("Class").select_option(label="not salu")
    page.reload()
    expect(listed(page)).to_have_text(["s_cbranch_scc0", "s_cbranch_scc1"], timeout=30_000)
    page.get_by_role("button", name="remove salu").click()
    expect(listed(page)).to_have_count(7)


def test_arrow_keys_keep_only_the_condition_that_they_stop_at(page):
    page.get_by_label("Property").focus()
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    expect(page.locator(".chip")).to_have_count(1)


def test_back_gives_the_instruction_before_with_its_search(page, address):
    heading = opened(page, address, "name=s_nop&search=nop")
    search(page, "v_sin_f32")
    expect(heading).to_have_text("v_sin_f32")
    page.get_by_label("Target").select_option("rdna4")
    for name, typed in (("v_sin_f32", "v_sin_f32"), ("s_nop", "nop")):
        page.go_back()
        expect(page).to_have_title(f"{name} on cdna4")
        expect(page.get_by_label("Search")).to_have_value(typed)


def test_every_alias_finds_its_instruction_first(page, address):
    heading = opened(page, address, "target=rdna4")
    search(page, "s_add_u32")
    expect(heading).to_have_text("s_add_co_u32")
    expect(page.locator("#alias")).to_contain_text("alias matched: on rdna4, s_add_u32 is s_add_co_u32")
    pairs = [[row["Other"], row["Name"]] for row in analyzer.load_isa("rdna4").query("alias(Other, Name)")]
    misses = (
        "pairs => pairs.filter(([search, name]) => candidates({ target: 'rdna4', search })[0].name !== name)"
    )
    assert len(pairs) > 300 and page.evaluate(misses, pairs) == []


def test_a_change_of_target_follows_a_renamed_instruction(page, address):
    heading = opened(page, address, "name=ds_read_b32")
    for target, name in (("rdna4", "ds_load_b32"), ("cdna4", "ds_read_b32")):
        page.get_by_label("Target").select_option(target)
        expect(heading).to_have_text(name)


def test_names_are_taken_as_people_write_them(page, address):
    search(page, "V_ADD_F32_e32")
    expect(page.locator("h2")).to_have_text("v_add_f32")
    for target in ("gfx1201", "RDNA4"):
        opened(page, address, f"target={target}&name=V_ADD_F32_e64")
        expect(page).to_have_title("v_add_f32 on rdna4")
    opened(page, address, "target=gfx803")
    expect(page.locator("#warning")).to_contain_text("no target gfx803")


def test_operands_have_their_registers_by_wave_size(page, address):
    opened(page, address, "target=rdna4&name=v_wmma_f32_16x16x16_f16")
    rows = page.locator("section", has=page.get_by_role("heading", name="Operands")).locator("tr")
    expect(rows.nth(0)).to_have_text(re.compile("wave32wave64$"))
    expect(rows.nth(1)).to_have_text(re.compile("^dst.*8 VGPRs4 VGPRs$"))
    expect(rows.nth(2)).to_have_text(re.compile("^src0.*4 VGPRs2 VGPRs$"))


def test_the_picture_of_a_matrix_follows_the_manual(page, address):
    """The CDNA4 manual's formulas for A and D of a 32 by 32 by 8 product of halves."""
    opened(page, address, "name=v_mfma_f32_32x32x8_f16")

    def titles():
        return page.locator("#matrix td").evaluate_all("cells => cells.map(each => each.title)")

    halves = ("[15:0]", "[31:16]")
    assert titles() == [
        f"A[{i}][{k}]: lane {32 * (k // 4) + i}, v{k // 2 % 2}{halves[k % 2]}"
        for i in range(32)
        for k in range(8)
    ]
    page.locator("#detail").get_by_label("Matrix").select_option("D")
    wanted = [
        f"D[{i}][{j}]: lane {32 * (i // 4 % 2) + j}, v{4 * (i // 8) + i % 4}"
        for i in range(32)
        for j in range(32)
    ]
    assert titles() == wanted
    page.get_by_label("Arrange").select_option("lane")
    assert sorted(titles()) == sorted(wanted) and titles()[32] == "D[4][0]: lane 32, v0"


@pytest.mark.parametrize("target", [each.name for each in all_targets(Knowledge())])
def test_every_matrix_instruction_has_its_pictures(target):
    isa = analyzer.load_isa(target)
    variants = [each for row in isa.query("is_matrix(I)") for each in isa.facts.exporter.variants(row["I"])]
    pictured = {each.name: [one["name"] for one in layouts(isa.semantics, each)] for each in variants}
    assert [name for name, found in pictured.items() if found != list("ABCD")] == []


@pytest.mark.parametrize("size", [(375, 553), (1200, 700)])
def test_an_opened_instruction_is_in_view_and_the_focus_stays(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    search(page, "v_mfma")
    for opening in (lambda: page.keyboard.press("ArrowDown"), listed(page).nth(5).click):
        page.locator("#detail table").last.scroll_into_view_if_needed()
        opening()
        expect(page.locator("h2")).to_be_in_viewport(ratio=1)
        expect(page.locator("#list a[aria-current]")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize("name", ["s_addc_u32", "v_cmpx_lt_f32", "ds_bpermute_b32", "global_atomic_add"])
def test_proofs_wrap_and_quote_the_pseudocode(page, address, name):
    page.set_viewport_size({"width": 375, "height": 553})
    expect(opened(page, address, f"name={name}")).to_have_text(name)
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.locator("pre").evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
    shown = " ".join(page.locator("#detail pre").first.inner_text().split())
    quotes = page.locator(".proof code").all_inner_texts()
    assert quotes and all(each in shown for each in quotes)
    prose = re.sub(r"\S+:\d+", "", " ".join(page.locator(".proof").all_inner_texts()))
    assert not re.search(r"\b\d{3,}\b|\.\.\.|…|\.w64", prose)


def test_a_changed_counterpart_says_what_changed(page, address):
    opened(page, address, "target=rdna4&name=v_max_num_f32")
    row = page.locator("#detail tr", has_text="changed")
    expect(row).to_contain_text(
        re.compile("NaN handling differs.*dst becomes 0x7fc00001 on cdna4, and 0x0 on rdna4")
    )
    row.get_by_text("both texts").click()
    expect(row.locator("mark").first).to_be_visible()


def test_a_wrong_path_is_refused(tmp_path):
    result = analyze("explore", "-o", tmp_path / "absent" / "page.html")
    assert result.returncode == 2
    assert "a folder that exists" in result.stderr
