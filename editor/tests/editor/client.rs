//! A client that talks to a server on another thread, about files in a temporary folder.

use std::collections::BTreeMap;
use std::fs;
use std::thread::JoinHandle;

use lsp_server::{Connection, Message, Notification, Request, ResponseError};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Client {
    connection: Connection,
    server: JoinHandle<Result<(), String>>,
    folder: TempDir,
    texts: BTreeMap<String, String>,
    version: i64,
    /// The latest for each URI.
    published: BTreeMap<String, Value>,
}

impl Client {
    /// The folder's name needs escaping in a URI.
    pub fn start(files: &[(&str, &str)]) -> Client {
        let folder = TempDir::with_prefix("a é").unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let (connection, other_end) = Connection::memory();
        let server = std::thread::spawn(|| rappel_editor::serve(other_end, crate::SHIPPED.clone()));
        let mut client =
            Client { connection, server, folder, texts: BTreeMap::new(), version: 0, published: BTreeMap::new() };
        let answer = client.request("initialize", json!({ "capabilities": {}, "rootUri": client.uri("") })).unwrap();
        assert_eq!(answer["capabilities"]["hoverProvider"], true);
        client.notify("initialized", json!({}));
        client
    }

    pub fn stop(mut self) {
        self.request("shutdown", Value::Null).unwrap();
        self.notify("exit", Value::Null);
        self.server.join().unwrap().unwrap();
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path().canonicalize().unwrap().join(name);
        format!("file://{}", path.display()).replace(' ', "%20").replace('é', "%C3%A9")
    }

    pub fn notify(&self, method: &str, parameters: Value) {
        self.connection.sender.send(Notification::new(method.to_owned(), parameters).into()).unwrap();
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        self.connection.sender.send(Request::new(1.into(), method.to_owned(), parameters).into()).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                return response.response_result;
            }
        }
    }

    fn receive(&mut self) -> Message {
        let message = self.connection.receiver.recv().unwrap();
        if let Message::Notification(Notification { params, .. }) = &message {
            self.published.insert(params["uri"].as_str().unwrap().to_owned(), params.clone());
        }
        message
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.version += 1;
        self.texts.insert(name.to_owned(), text.to_owned());
        let document = json!({ "uri": self.uri(name), "languageId": "tdl", "version": self.version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn change(&mut self, name: &str, change: Value) {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// Waits for those of the file that was opened or changed last.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        while self.published.get(&uri).is_none_or(|published| published["version"] != self.version) {
            self.receive();
        }
        self.published[&uri]["diagnostics"].as_array().unwrap().clone()
    }

    /// Those of any file, once the server has sent all that it was about to.
    pub fn settled(&mut self, name: &str) -> Value {
        self.request("none", Value::Null).unwrap_err();
        self.published[&self.uri(name)]["diagnostics"].clone()
    }

    /// Asks about the place that `^` marks in a piece of the text that was opened.
    pub fn ask(&mut self, method: &str, name: &str, marked: &str) -> Value {
        let text = &self.texts[name];
        let before = &text[..text.find(&marked.replace('^', "")).unwrap() + marked.find('^').unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        let parameters = json!({ "textDocument": { "uri": self.uri(name) }, "position": position });
        self.request(&format!("textDocument/{method}"), parameters).unwrap()
    }
}

pub fn range(line: usize, start: usize, end: usize) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}
