--- Read-only buffers beside the prompt.
local M = {}

local NARROWEST_TO_SPLIT_VERTICALLY = 120

local buffers = {} ---@type table<string, integer>

--- The buffer `promptls://<name>`, made visible. The cursor stays where it is.
---@param name string
---@param filetype string
---@return integer buffer
function M.open(name, filetype)
  local buffer = buffers[name]
  if not buffer or not vim.api.nvim_buf_is_valid(buffer) then
    buffer = vim.api.nvim_create_buf(false, true)
    buffers[name] = buffer
    vim.api.nvim_buf_set_name(buffer, 'promptls://' .. name)
    vim.bo[buffer].bufhidden = 'wipe'
    vim.bo[buffer].modeline = false -- A model writes the text.
    vim.bo[buffer].modifiable = false
    vim.bo[buffer].filetype = filetype
    vim.keymap.set('n', 'q', '<Cmd>close<CR>', { buffer = buffer, desc = 'Close' })
  end
  if vim.fn.bufwinid(buffer) == -1 then
    local is_wide = vim.api.nvim_win_get_width(0) >= NARROWEST_TO_SPLIT_VERTICALLY
    local window = vim.api.nvim_open_win(buffer, false, { split = is_wide and 'right' or 'below' })
    local options = vim.wo[window][0]
    options.number, options.relativenumber, options.spell = false, false, false
    options.wrap, options.linebreak, options.breakindent = true, true, true
  end
  return buffer
end

--- Replaces the text, unless the user has closed the buffer.
---@param buffer integer
---@param lines string[]
function M.fill(buffer, lines)
  if vim.api.nvim_buf_is_loaded(buffer) then
    vim.bo[buffer].modifiable = true
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
    vim.bo[buffer].modifiable = false
  end
end

return M
