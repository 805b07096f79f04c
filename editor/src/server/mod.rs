//! The language server: it keeps the editor's unsaved texts, and answers from a fresh run of the front end.
//!
//! Diagnostics wait until no message does, so a burst of keystrokes costs one run.

mod diagnostics;
mod position;
mod requests;
mod shipped;
mod uri;
mod workspace;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use tdgen::FileSystem;

use self::position::Range;
use self::shipped::Shipped;
use self::workspace::Workspace;

/// How long the client must be quiet before diagnostics are made.
const PAUSE: Duration = Duration::from_millis(20);

struct Server {
    workspace: Workspace,
    shipped: Shipped,
    /// The files that have diagnostics in the editor now.
    reported: BTreeSet<String>,
    is_stale: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DocumentParameters {
    text_document: Document,
    #[serde(default)]
    content_changes: Vec<Change>,
    position: Option<position::Position>,
}

#[derive(Deserialize)]
struct Document {
    uri: String,
    version: Option<i64>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct Change {
    range: Option<Range>,
    text: String,
}

/// Serves on standard input and output. `sources` has the shipped files.
pub fn serve_stdio(sources: FileSystem) -> Result<(), String> {
    let (connection, threads) = Connection::stdio();
    // After a fault the reader may wait for input for ever, so it is joined only after a clean end.
    serve(connection, sources)?;
    threads.join().map_err(|error| error.to_string())
}

/// It is an error if the client leaves without asking for a shutdown.
pub fn serve(connection: Connection, sources: FileSystem) -> Result<(), String> {
    let (id, parameters) = connection.initialize_start().map_err(|error| error.to_string())?;
    let send = |message: Message| connection.sender.send(message).map_err(|_| "the client has stopped reading");
    send(Response::new_ok(id, capabilities()).into())?;
    let shipped = Shipped::new(sources.clone());
    let workspace = Workspace::new(sources, folders(&parameters));
    let mut server = Server { workspace, shipped, reported: BTreeSet::new(), is_stale: false };
    loop {
        let mut next = connection.receiver.recv_timeout(PAUSE).ok();
        if next.is_none() {
            server.diagnose().into_iter().try_for_each(|it| send(it.into()))?;
            next = connection.receiver.recv().ok();
        }
        match next {
            Some(Message::Request(request)) if request.method == "shutdown" => {
                server.diagnose().into_iter().try_for_each(|it| send(it.into()))?;
                return connection.handle_shutdown(&request).map(drop).map_err(|error| error.to_string());
            }
            Some(Message::Request(request)) => send(server.answer(request).into())?,
            Some(Message::Notification(notification)) if notification.method != "exit" => server.heed(notification),
            Some(Message::Response(_)) => {}
            _ => return Err("the client left, or sent what is not LSP, before `shutdown`".to_owned()),
        }
    }
}

fn capabilities() -> Value {
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "rappel", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "documentFormattingProvider": true,
        },
    })
}

fn folders(initialize: &Value) -> Vec<PathBuf> {
    let listed = initialize["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    let folders: BTreeSet<_> =
        listed.chain([&initialize["rootUri"]]).filter_map(|it| uri::to_path(it.as_str()?)).collect();
    folders.into_iter().collect()
}

impl Server {
    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = match method.as_str() {
            "textDocument/hover" => Server::hover,
            "textDocument/definition" => Server::definition,
            "textDocument/formatting" => Server::formatting,
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("no method `{method}`")),
        };
        match serde_json::from_value(params) {
            Ok(parameters) => Response::new_ok(id, answer(self, &parameters)),
            Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }

    fn heed(&mut self, Notification { method, params }: Notification) {
        self.is_stale |= method == "workspace/didChangeWatchedFiles";
        let Ok(DocumentParameters { text_document, content_changes, .. }) = serde_json::from_value(params) else {
            return;
        };
        let Document { uri, version, text } = text_document;
        match method.as_str() {
            "textDocument/didOpen" => self.workspace.open(uri, version, text.unwrap_or_default()),
            "textDocument/didChange" => self.workspace.change(&uri, version, content_changes),
            "textDocument/didClose" => self.workspace.close(&uri),
            "textDocument/didSave" => {}
            _ => return,
        }
        self.is_stale = true;
    }
}
