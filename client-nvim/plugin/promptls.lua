vim.api.nvim_create_user_command('PromptRun', function(command)
  require('promptls.run').from_command_line(command.fargs)
end, { nargs = '*', desc = 'Run this prompt: :PromptRun [model] [name=value ...]' })

vim.api.nvim_create_user_command('PromptCancel', function()
  require('promptls.run').cancel()
end, { desc = 'Cancel the run under way' })

vim.api.nvim_create_user_command('PromptRequest', function()
  require('promptls.request').show(vim.api.nvim_get_current_buf())
end, { desc = 'Show the schema at the cursor as it will be sent' })
