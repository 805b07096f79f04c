// Starts `rappel lsp` for `.tdl` files.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("rappel").get("path"), args: ["lsp"] };
  client = new LanguageClient("rappel", "Rappel", server, {
    documentSelector: [{ language: "tdl" }],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.tdl") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
