//! What to do about a syntax error: the way to say here what TableGen, MLIR or C would say otherwise, or else the
//! form of the statement that was begun.

use super::Rule;

/// What surrounds an error.
pub struct Context<'a> {
    /// What the statement should have been: an `item`, an `entry`, a `row` or a `step`.
    pub statement: Rule,
    /// The statement's first token.
    pub first: &'a str,
    /// The statement, up to the error.
    pub before: &'a str,
    /// The token at the error, and the text that starts with it.
    pub found: &'a str,
    pub rest: &'a str,
}

const FORMS: [(&str, &str); 33] = [
    ("asm", "asm \"add {d}, {a}, {b}\";"),
    ("attribute", "attribute name = case, case;"),
    ("bind", "bind \"dialect.op\"(a, b) => term;"),
    ("class", "class Name<int p = 1> : Parent { ... }"),
    ("commutative", "commutative a, b;"),
    ("convention", "convention Name { let field = value; }"),
    ("counter", "counter name { let field = value; }"),
    ("cpu", "cpu name { let field = value; }"),
    ("def", "def name<T: Set>(a: T, n: imm) -> (d: T) : Class { ... }"),
    ("defm", "defm prefix : Multiclass<arguments>;"),
    ("dialect", "dialect name;"),
    ("feature", "feature name;"),
    ("fn", "fn name(a, b) = expression;"),
    ("foreach", "foreach i in 0..4 { ... }"),
    ("fragment", "fragment name(a, b) = term;"),
    ("hazard", "hazard name { let field = value; }"),
    ("if", "if condition { ... } else { ... }"),
    ("import", "import name;"),
    ("include", "include \"file.tdl\";"),
    ("legalize", "legalize op, op { split when condition; }"),
    ("let", "let name = value;"),
    ("means", "means add(a, b);"),
    ("multiclass", "multiclass Name<string name, op combine> { ... }"),
    ("override", "override op, op { let cost = 20; }"),
    ("refine", "refine name: pattern => term when condition;"),
    ("registers", "registers Name = r0..=r15 { let types = i32; }"),
    ("rule", "rule name: pattern => term when condition;"),
    ("sequence", "sequence copy(a: i32) -> (d: i32) { d = op(a); }"),
    ("source", "source Name = Class, Class { let field = value; }"),
    ("target", "target name { let field = value; }"),
    ("type", "type name(p: imm<0..=31>) represents i32;"),
    ("typeset", "typeset Name = i32 | i64;"),
    ("where", "where condition;"),
];

impl Context<'_> {
    /// Advice on a habit from another language.
    pub fn habit(&self) -> Option<&'static str> {
        self.odd_character().or_else(|| if self.before.is_empty() { self.odd_opening() } else { self.odd_middle() })
    }

    /// How the statement is written.
    pub fn form(&self) -> Option<String> {
        let form = match self.statement {
            Rule::row => "split when condition;` or `=> term when condition;",
            Rule::step => "d = op(a, b);",
            _ => FORMS.iter().find(|form| form.0 == self.first)?.1,
        };
        Some(format!("the form is `{form}`"))
    }

    fn odd_character(&self) -> Option<&'static str> {
        let starts = |text| self.rest.starts_with(text);
        let comment = "a comment starts with `//`, and ends with its line";
        Some(match self.found {
            "#" if starts("#include") => "write `include \"file.tdl\";`",
            "#" if starts("#if") || starts("#define") => "there is no preprocessor: use `let` and `if`",
            "#" if self.before.is_empty() => comment,
            "#" => "put a value into a name or a string with braces, as in `load_{n}` and \"{name} {d}\"",
            "/" if starts("/*") => comment,
            "*" if self.before.ends_with('/') => comment,
            "$" | "%" => "a value goes by its bare name, as in `add(a, b)`",
            "?" => "write a choice as `if condition then a else b`; a field that has no value is left out",
            "'" | "`" | "“" | "”" | "‘" | "’" => "a string stands in straight double quotes: \"text\"",
            found if !found.is_ascii() => "type it again in ASCII: other characters stand only in comments and strings",
            _ => return None,
        })
    }

    fn odd_opening(&self) -> Option<&'static str> {
        let next = self.rest[self.found.len()..].trim_start();
        Some(match (self.statement, self.found) {
            (_, ";") => "remove it: no `;` follows a `}` or another `;`",
            (_, "defvar" | "const" | "var") => "a constant is `let NAME = value;`, outside any op's body",
            (_, "defset" | "deftype") => {
                "a set of types is `typeset Name = i32 | i64;`, and a list `let NAME = [a, b];`"
            }
            (Rule::item, "means" | "asm" | "where") => "this belongs in the body of a `def`: look for a `}` too many",
            (Rule::entry, "int" | "bit" | "bits" | "string" | "list" | "dag" | "code" | "field") => {
                "fields are not declared, only set: write `let latency = 2;`"
            }
            (_, "when") => "an op states a condition as `where condition;`, and a rule ends in `when condition;`",
            _ if next.starts_with(['=', ':']) => "put `let` before it, as in `let name = value;`",
            _ => return None,
        })
    }

    fn odd_middle(&self) -> Option<&'static str> {
        let before = self.before.trim_end();
        let is_word = self.found.starts_with(|c: char| c.is_ascii_alphabetic());
        let in_signature = self.first == "def" && !before.contains("{ ");
        let after_opening_word =
            before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_').ends_with('(');
        Some(match (self.first, self.found) {
            _ if before.contains("vector<") || before.contains("tensor<") => "a vector type is written `v4i32`",
            (_, "and" | "or") => "conditions join with `&&` and `||`",
            ("def", ":") if before == "def" => {
                "an op's `means` is its selection pattern; any other is `rule name: pattern => term;`"
            }
            ("def", ":" | "{" | ";") if !before.contains('(') => {
                "an op lists its operands and results, as in `def name(a: i32, b: i32) -> (d: i32) : Class;`"
            }
            _ if in_signature && before.ends_with("->") => "results have names, in parentheses: `-> (d: i32)`",
            _ if in_signature && is_word && after_opening_word => "the name comes before the type, as in `a: i32`",
            ("def" | "rule" | "refine", ">" | ",") if before.contains('<') && !before.contains('(') => {
                "a type parameter says what it ranges over, as in `<T: i32 | i64>` or `<T: int>`"
            }
            ("class" | "multiclass", "<") => {
                "a parameter is an `int`, `bool`, `string`, `type`, `typeset`, `op` or `list`"
            }
            ("means" | "asm", "=") if before == self.first => "remove the `=`",
            ("means", "=") => "a meaning is the result's value, and assigns nothing: write `means add(a, b);`",
            ("rule" | "refine", "->" | "=") if !before.contains("=>") => "the two sides of a rule are parted by `=>`",
            ("rule" | "refine" | "bind", "where" | "if") => "a guard starts with `when`",
            (_, "=") if self.first == "where" || self.first == "if" || before.contains("when ") => "compare with `==`",
            ("typeset", ",") => "types join with `|`, as in `i32 | i64`",
            (_, "." | "..") if self.rest.starts_with('.') && before.ends_with("..") => {
                "a range is `0..4` without its end, and `0..=3` with it"
            }
            _ if is_word && after_opening_word => "an op is applied as a function is: `add(a, b)`, not `(add a, b)`",
            _ => return None,
        })
    }
}
