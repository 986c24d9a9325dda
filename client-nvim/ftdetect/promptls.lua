vim.filetype.add({ extension = { prompty = 'prompty', prompt = 'dotprompt' } })
