return { cmd = { "rappel", "lsp" }, filetypes = { "tdl" }, root_markers = { ".git" } }
