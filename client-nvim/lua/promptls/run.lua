--- Runs a prompt, one at a time, and shows its progress and result in a split.
local quickfix = require('promptls.quickfix')
local report = require('promptls.report')
local server = require('promptls.server')
local split = require('promptls.split')

local M = {}

---@class promptls.Run
---@field client vim.lsp.Client
---@field result integer The buffer that shows it.
---@field request_id? integer

local current ---@type promptls.Run?

local function listeners()
  return vim.api.nvim_create_augroup('promptls.run', { clear = true })
end

---@param lines string[]
local function finish(lines)
  split.fill(assert(current).result, lines)
  current = nil
  listeners()
end

local function stop()
  if current then
    current.client:cancel_request(current.request_id)
    finish({ 'Cancelled' })
  end
end

function M.cancel()
  if not current then
    server.warn('nothing is running')
  end
  stop()
end

---@param run promptls.Run
---@param prompt integer
---@param token string
local function follow(run, prompt, token)
  local group = listeners()
  local function show(message)
    split.fill(
      run.result,
      report.lines({ { 'Running… (CTRL-C here or :PromptCancel stops it)', message } })
    )
  end
  show()
  vim.api.nvim_create_autocmd('LspProgress', {
    group = group,
    callback = function(event)
      local progress = event.data.params
      if progress.token == token and type(progress.value.message) == 'string' then
        show(progress.value.message)
      end
    end,
  })
  -- A server that dies answers nothing.
  vim.api.nvim_create_autocmd('LspDetach', {
    group = group,
    buffer = prompt,
    callback = function(event)
      if event.data.client_id == run.client.id then
        run.client:cancel_request(run.request_id)
        finish(
          report.of({ status = 'error', message = 'The server stopped, or the prompt was closed.' })
        )
      end
    end,
  })
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = run.result,
    callback = vim.schedule_wrap(function()
      if current == run then
        stop()
      end
    end),
  })
end

---@param prompt integer
---@param argument { uri: string, model?: string, vars?: table<string, string> }
function M.start(prompt, argument)
  local client = server.client(prompt)
  if not client then
    return
  end
  stop()
  local run = { client = client, result = split.open('result', 'promptls-result') }
  current = run
  vim.b[run.result].promptls_prompt = prompt
  vim.keymap.set('n', '<C-c>', M.cancel, { buffer = run.result, desc = 'Cancel the run' })

  local token = 'promptls-' .. vim.uv.hrtime()
  follow(run, prompt, token)
  local params = { command = 'promptls.run', arguments = { argument }, workDoneToken = token }
  run.request_id = server.execute(client, prompt, params, function(error, outcome)
    if current == run then
      outcome = outcome or { status = 'error', message = error and error.message }
      finish(report.of(outcome))
      quickfix.set(outcome.failures or {}, client.offset_encoding)
    end
  end)
end

--- Runs the current buffer or, in the result split, the prompt that it came from.
---@param words string[] A model, and variables as `name=value`.
function M.from_command_line(words)
  local prompt = vim.b.promptls_prompt or vim.api.nvim_get_current_buf()
  if not vim.api.nvim_buf_is_loaded(prompt) then
    return server.warn('the prompt has been closed')
  end
  local argument = { uri = vim.uri_from_bufnr(prompt), vars = vim.empty_dict() }
  for _, word in ipairs(words) do
    local name, value = word:match('^([^=]+)=(.*)$')
    if name then
      argument.vars[name] = value
    elseif argument.model then
      return server.warn(
        'write :PromptRun [model] [name=value ...], with \\ before a space in a value'
      )
    else
      argument.model = word
    end
  end
  M.start(prompt, argument)
end

return M
