//! Refuses a bare name that could mean things of two dialects.

use super::Elaborator;
use super::names::{Name, Space};
use super::scope::Env;
use super::value::Value;
use crate::diagnostics::{Outcome, Problem, Span};
use crate::model::DialectId;
use crate::syntax::ast::{Path, Word};

impl Elaborator<'_> {
    /// A bare name may not mean things of two imported dialects of which neither imports the other.
    pub(super) fn refuse_clash(&self, env: &Env, name: &Name, spaces: &[Space]) -> Outcome<()> {
        let (text, visible) = (&name.word.text, &self.namespaces[env.dialect].visible);
        if visible.len() < 2 || name.dialect.is_some() {
            return Ok(());
        }
        for &space in spaces {
            let defines = |id: DialectId| Some((id, self.namespaces[id].get(space, text)?.1));
            let found = self.search_order(env, space).find_map(defines).filter(|(id, _)| visible.contains(id));
            let Some((first, first_span)) = found else { continue };
            let is_unrelated = |id: &DialectId| *id != first && !self.namespaces[*id].visible.contains(&first);
            if let Some((second, second_span)) = visible.iter().copied().filter(is_unrelated).find_map(defines) {
                return Err(self.clash(env, &name.word, (first, first_span), (second, second_span)));
            }
        }
        Ok(())
    }

    /// A meaning is made of the dialects below, so in a `def` a bare `add` is the imported one. Anywhere else an author
    /// might as well mean the `add` that a later dialect has.
    pub(super) fn refuse_namesake(&mut self, env: &Env, path: &Path, value: &Value) -> Outcome<()> {
        let is_settled = self.unit.in_def || self.unit.own_ops_first || self.in_core() || path.dialect.is_some();
        if is_settled || !matches!(value, Value::Op(_) | Value::Fragment(_)) {
            return Ok(());
        }
        let written = self.resolve_path(env, path)?.word;
        let word = match env.local(&written.text) {
            // A pattern has handed the op's name to a fragment.
            Some(Value::Unbound(given)) => given.clone(),
            Some(local) if local.is_callable() => return Ok(()),
            _ => written,
        };
        self.namesake(env, &word).map_or(Ok(()), Err)?;
        self.bare_ops.extend(self.unit.allows_terms.then(|| (env.clone(), word)));
        Ok(())
    }

    /// A rule may stand above the op that its author has in mind.
    pub(super) fn refuse_later_namesakes(&mut self) {
        self.unit = Default::default();
        for (env, word) in std::mem::take(&mut self.bare_ops) {
            self.problems.extend(self.namesake(&env, &word));
        }
    }

    /// Instructions do not count: they have the machine's names, and a target's rules speak of the portable ops.
    fn namesake(&self, env: &Env, word: &Word) -> Option<Problem> {
        let defined = |id: DialectId| Some((id, self.namespaces[id].get(Space::Op, &word.text)?));
        if let Some((_, (Value::Fragment(_), _))) = defined(env.dialect) {
            return None;
        }
        let mut all = self.namespaces[env.dialect].visible.iter().copied().chain([env.dialect]).filter_map(defined);
        let (first, &(_, first_span)) = all.next()?;
        let is_portable = |value: &Value| matches!(value, Value::Op(op) if self.description.ops[*op].asm.is_none());
        let (second, &(_, second_span)) = all.find(|(_, (value, _))| is_portable(value))?;
        Some(self.clash(env, word, (first, first_span), (second, second_span)))
    }

    fn clash(&self, env: &Env, word: &Word, first: (DialectId, Span), second: (DialectId, Span)) -> Problem {
        let text = &word.text;
        let [one, other] = [first.0, second.0].map(|id| &self.description.dialects[id].name);
        env.error(word.span, format!("both `{one}` and `{other}` define `{text}`"))
            .also(first.1, format!("`{one}` defines it here"))
            .also(second.1, format!("`{other}` defines it here"))
            .help(format!("write `{one}.{text}` or `{other}.{text}`"))
    }
}
