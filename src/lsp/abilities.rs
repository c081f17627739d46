//! What the editor said that it can do.

use serde_json::Value as Json;

#[derive(Default)]
pub struct Abilities(pub Json);

impl Abilities {
    /// Whether the flag at this JSON pointer is set.
    pub fn has(&self, pointer: &str) -> bool {
        self.0.pointer(pointer) == Some(&Json::Bool(true))
    }

    pub fn shows_lenses(&self) -> bool {
        self.0["textDocument"]["codeLens"].is_object()
    }

    /// The editor lists the formats that it shows, its favourite first.
    pub fn prefers_markdown(&self) -> bool {
        self.is_undescribed() || self.0["textDocument"]["hover"]["contentFormat"][0] == "markdown"
    }

    pub fn nests_symbols(&self) -> bool {
        self.is_undescribed()
            || self.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport")
    }

    /// A client that says nothing at all about documents is a script, and gets the fullest answers.
    fn is_undescribed(&self) -> bool {
        self.0["textDocument"].is_null()
    }
}
