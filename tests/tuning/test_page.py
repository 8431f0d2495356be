"""The page of `stats --html` and `run --profile --html`, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.helpers.browser import opened
from tests.helpers.commands import analyze
from tests.helpers.project import ROOT

GEMM = ROOT / "examples/tuning/gemm.s"
MARKUP = "</script><img src=x onerror=\"document.title='run'\"> $data <!--"
LAUNCH = "--grid 1 --block 64 --arg f16[32,128] --arg f16[32,128] --arg f32[32,32] --arg u32:128"


def row(page, text):
    return page.locator("#source .row", has_text=text).first


def test_the_page_of_a_profile(browser, tmp_path):
    source = GEMM.read_text().replace("s_waitcnt lgkmcnt(4)", f"s_nop 0  // {MARKUP}")
    (path := tmp_path / "<b>.s").write_text(source)
    result = analyze("run", path, *LAUNCH.split(), "--profile", "--html", tmp_path / "page.html")
    assert result.exit_code == 0, result.output
    with opened(browser, (tmp_path / "page.html").as_uri()) as page:
        expect(page).to_have_title("gemm")
        expect(page.locator("#origin")).to_contain_text("<b>.s, gfx942")
        expect(row(page, "s_nop 0")).to_contain_text(MARKUP)
        expect(page.locator("#source .remark").first).to_contain_text("[wait-missing]")
        read = row(page, "ds_read_b64")
        expect(read.locator("span")).to_contain_text(["50", "22", "4", "64", "112"])
        expect(page.locator(".units div")).to_contain_text(
            ["issue", "stalls", "matrix", "valu", "lds", "vmem"]
        )
        expect(page.locator("rect[data-lane=matrix]")).to_have_count(8)
        expect(page.locator("#pressure path[data-file=vgprs]")).to_be_visible()

        access = page.locator("rect[data-lane=lds]").nth(4)
        access.click()
        expect(read).to_have_attribute("aria-current", "true")
        expect(page.locator("#tip")).to_contain_text("32 cycles from cycle")
        width = access.bounding_box()["width"]
        page.get_by_label("Zoom").fill("2")
        assert access.bounding_box()["width"] > 3 * width
        page.locator("#findings button").first.click()
        expect(row(page, "v_mfma")).to_have_attribute("aria-current", "true")


@pytest.mark.sweep
def test_each_kernel_of_a_file_on_a_narrow_screen(browser, tmp_path):
    other = "other:\ns_endpgm\n.amdhsa_kernel other\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 1"
    (path := tmp_path / "two.s").write_text(
        f"{GEMM.read_text()}.text\n{other}\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel\n"
    )
    assert analyze("stats", path, "--html", tmp_path / "page.html").exit_code == 0
    with opened(browser, (tmp_path / "page.html").as_uri()) as page:
        page.set_viewport_size({"width": 400, "height": 800})
        expect(page.locator("summary")).to_contain_text("bound by lds")
        expect(page.locator("#notes")).to_contain_text("(--block)")
        page.wait_for_function("() => document.documentElement.scrollWidth <= 400")
        page.locator("#kernel").select_option("1")
        expect(page).to_have_title("other")
        expect(page.locator("summary")).to_have_count(0)
