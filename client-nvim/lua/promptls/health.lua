--- :checkhealth promptls
local M = {}

local health = vim.health

---@param cmd string[]
local function check_program(cmd)
  local program = vim.fn.exepath(cmd[1])
  if program == '' then
    return health.error(('`%s` was not found'):format(cmd[1]), {
      'In a clone of promptls, run `uv tool install .` or `pipx install .`',
      "Or name it: vim.lsp.config('promptls', { cmd = { '/path/to/promptls', 'server' } })",
    })
  end
  -- `cmd` may start with a launcher, such as `uv run`.
  local asks_version = vim.list_extend(vim.list_slice(cmd, 1, #cmd - 1), { '--version' })
  local done = vim.system(asks_version, { text = true }):wait(30000)
  if done.code == 0 then
    health.ok(('%s (%s)'):format(vim.trim(done.stdout), program))
  else
    health.error(('%s does not work: %s'):format(program, vim.trim(done.stderr)))
  end
end

local function check_clients()
  if vim.lsp.is_enabled and not vim.lsp.is_enabled('promptls') then
    return health.warn('The server is not enabled', "Add vim.lsp.enable('promptls') to init.lua")
  end
  local clients = vim.lsp.get_clients({ name = 'promptls' })
  for _, client in ipairs(clients) do
    health.ok('Running for ' .. (client.root_dir or 'files outside a project'))
  end
  if #clients == 0 then
    health.info('No server is running. One starts when you open a file that it checks.')
  end
  health.info('Log: ' .. vim.lsp.log.get_filename())
end

function M.check()
  health.start('promptls')
  if vim.fn.has('nvim-0.11') == 0 then
    return health.error('Neovim 0.11 or later is needed')
  end
  local cmd = vim.lsp.config.promptls.cmd
  if type(cmd) == 'table' then
    check_program(cmd)
  end
  check_clients()
end

return M
