vim.filetype.add({ extension = { tdl = "tdl" } })
