-- Starts `analyze lsp` for assembly, rule files, pseudocode and tables. For Neovim 0.7 and later.
-- vim.g.isa_analyzer holds the settings, such as { isa = "gfx942", command = { ".venv/bin/analyze", "lsp" } }.

local clients = {} -- By the folder in which Neovim was working.

local function attach(event)
  local settings, root = vim.g.isa_analyzer or {}, vim.fn.getcwd()
  local config = {
    name = "isa-analyzer",
    cmd = settings.command or { "analyze", "lsp" },
    root_dir = root,
    init_options = next(settings) and settings or nil,
  }
  if vim.lsp.start then
    vim.lsp.start(config, { bufnr = event.buf })
  else
    clients[root] = clients[root] or vim.lsp.start_client(config)
    vim.lsp.buf_attach_client(event.buf, clients[root])
  end
  vim.bo[event.buf].omnifunc = "v:lua.vim.lsp.omnifunc"
end

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
  group = vim.api.nvim_create_augroup("isa-analyzer", {}),
  pattern = { "*.s", "*.S", "*.asm", "*.amdgcn", "*.dl", "*.pseudo", "*/facts/*.tsv", "*/facts/*.csv" },
  callback = attach,
})

vim.api.nvim_create_user_command("IsaExamples", function()
  local command = { command = "isa-analyzer.runExamples", arguments = { vim.uri_from_bufnr(0) } }
  vim.lsp.buf_request(0, "workspace/executeCommand", command, function() end)
end, { desc = "Run the @holds, @fails and expect examples of this file" })
