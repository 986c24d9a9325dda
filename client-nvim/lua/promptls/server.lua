--- Reaching the server that is attached to a buffer.
local M = {}

---@param message string
function M.warn(message)
  vim.notify('promptls: ' .. message, vim.log.levels.WARN)
end

--- The buffer's client. When there is none, the user is told.
---@param buffer integer
---@return vim.lsp.Client?
function M.client(buffer)
  local client = vim.lsp.get_clients({ name = 'promptls', bufnr = buffer })[1]
  if not client then
    M.warn('no server is attached to this buffer. See :checkhealth promptls')
  end
  return client
end

--- Drops the nulls of a reply, which newer versions of Neovim decode as the truthy `vim.NIL`.
local function without_nulls(value)
  if type(value) == 'table' then
    return vim.tbl_map(without_nulls, value)
  end
  if value ~= vim.NIL then
    return value
  end
end

---@param client vim.lsp.Client
---@param buffer integer
---@param params lsp.ExecuteCommandParams
---@param on_reply fun(error: lsp.ResponseError?, result: any)
---@return integer? request_id
function M.execute(client, buffer, params, on_reply)
  local _, id = client:request('workspace/executeCommand', params, function(error, result)
    on_reply(error, without_nulls(result))
  end, buffer)
  return id
end

return M
