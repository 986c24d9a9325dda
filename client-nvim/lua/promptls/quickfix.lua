--- A run's failures in the quickfix list.
local report = require('promptls.report')

local M = {}

local TITLE = 'promptls run'

---@param failures table[]
---@param encoding string The client's position encoding.
function M.set(failures, encoding)
  local items = {}
  for _, failure in ipairs(failures) do
    local located = failure.location
      and vim.lsp.util.locations_to_items({ failure.location }, encoding)
    local item = located and located[1] or {}
    item.text, item.type = report.describe(failure), 'E'
    table.insert(items, item)
  end
  -- The last run's list is replaced. Another list is kept in the history, or left alone.
  local is_ours = vim.fn.getqflist({ title = true }).title == TITLE
  if is_ours or #items > 0 then
    vim.fn.setqflist({}, is_ours and 'r' or ' ', { title = TITLE, items = items })
  end
end

return M
