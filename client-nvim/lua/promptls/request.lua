--- Shows a schema as it will be sent.
local server = require('promptls.server')
local split = require('promptls.split')

local M = {}

---@param buffer integer
---@param place? { uri: string, position?: lsp.Position } The cursor, by default.
function M.show(buffer, place)
  local client = server.client(buffer)
  if not client then
    return
  end
  place = place
    or {
      uri = vim.uri_from_bufnr(buffer),
      position = vim.lsp.util.make_position_params(0, client.offset_encoding).position,
    }
  local params = { command = 'promptls.showRequest', arguments = { place } }
  server.execute(client, buffer, params, function(error, request)
    if not request then
      return server.warn(error and error.message or 'there is no schema here')
    end
    split.fill(split.open('request', 'json'), vim.split(vim.trim(request.text), '\n'))
  end)
end

return M
