"""The set-ups in examples/editors/."""

import json
import subprocess

import pytest
import regex

from analyzer.editor.language import RUN_EXAMPLES
from analyzer.editor.settings import SECTION, Settings
from tests.helpers.pages import environment, save
from tests.helpers.project import ROOT, SECONDS, tool

EDITORS = ROOT / "examples" / "editors"
SESSION = """
local function wait_for(count)
  local function is_there() return #vim.diagnostic.get(0) == count end
  assert(vim.wait(200000, is_there), vim.inspect(vim.diagnostic.get(0)))
  return vim.diagnostic.get(0)[1]
end
local function ask(method, line, character)
  local position = { line = line, character = character }
  local params = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = position }
  params.range, params.context = { start = position, ["end"] = position }, { diagnostics = {} }
  return select(2, next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 200000))).result
end
local function session()
  vim.g.isa_analyzer = { isa = "gfx942" }
  vim.cmd("edit k.s")
  print(wait_for(1).code, ask("hover", 1, 3).contents.value:match("D0.b32 = S0.b32"))
  vim.lsp.util.apply_workspace_edit(ask("codeAction", 1, 0)[1].edit, "utf-16")
  wait_for(0)
  vim.cmd("write | edit a.dl")
  local lines = { "/** @holds 2 */", ".decl p(X: number) .output p", "/* é */ q(1)." }
  vim.api.nvim_buf_set_lines(0, 0, -1, true, lines)
  print(wait_for(1).col)
  vim.api.nvim_buf_set_text(0, 2, 9, 2, 10, { "p" })
  wait_for(0)
  vim.cmd("IsaExamples")
  print(wait_for(1).code)
end
print(select(2, pcall(session)))
vim.cmd("qall!")
"""


@pytest.mark.sweep
def test_a_session_in_neovim(tmp_path):
    save(tmp_path / "k.s", "s_load_dword s2, s[0:1], 0\nv_mov_b32 v1, s2\ns_endpgm\n")
    save(tmp_path / "session.lua", SESSION)
    start = ["--clean", "--headless", "-n", "--cmd", f"set runtimepath+={EDITORS / 'neovim'}"]
    homes = {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CACHE", "STATE", "DATA")}
    said = subprocess.run(
        [tool("nvim"), *start, "-c", "luafile session.lua"],
        cwd=tmp_path,
        env=environment(tmp_path / "bin") | homes,
        capture_output=True,
        text=True,
        timeout=SECONDS,
    ).stderr
    assert regex.search(r"(?s)wait-missing D0.b32 = S0.b32.*\b9\b.*example", said), said
    assert "s_waitcnt lgkmcnt(0)\nv_mov_b32" in (tmp_path / "k.s").read_text()


def test_the_extension_agrees_with_the_server():
    contributes = json.loads((EDITORS / "vscode/package.json").read_text())["contributes"]
    properties = contributes["configuration"]["properties"]
    assert set(properties) == {f"{SECTION}.{name}" for name in ("command", *Settings._fields)}
    defaults = {name.partition(".")[2]: each["default"] for name, each in properties.items()}
    assert not any(Settings().updated(defaults, ROOT))
    assert RUN_EXAMPLES in (EDITORS / "vscode/extension.js").read_text()


def test_the_extension_colours_each_language():
    samples = {
        "rules": (
            '.decl p(X: number) p("a") :- ring.plan(1). // c',
            '.decl p X number p "a" :- ring plan 1 //',
        ),
        "pseudocode": ("if SCC then D0.u32 = f(1U) endif", "if SCC then D0 u32 = f 1U endif"),
        "assembly": (".L1: v_mov_b32 v1, s[2] offset:4 ; c", ".L1: v_mov_b32 v1 s 2 offset 4 ;"),
    }
    for name, (line, coloured) in samples.items():
        patterns = json.loads((EDITORS / f"vscode/syntaxes/{name}.json").read_text())["patterns"]
        any_of = "|".join(f"(?:{each.get('match') or each['begin']})" for each in patterns)
        assert [each[0].split()[0] for each in regex.finditer(any_of, line)] == coloured.split()
