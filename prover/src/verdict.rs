//! Goes through the instances of one claim, and says what has become of it.

use std::io;

use rustc_hash::FxHashSet;
use tdgen::model::{Datum, Statics, Type};

use crate::claims::{Instance, Reading, Shape, Subject, Types};
use crate::encode::Stop;
use crate::formula::{Query, Slicer};
use crate::solve::{Answer, Solver, Values};

/// An immediate with up to so many values is taken value by value, and with up to the second if it must be.
const FEW_VALUES: [i128; 2] = [16, 256];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// At every instance.
    Proved,
    /// No value that was tried refutes it. The text says why there is no proof.
    Tested(String),
    /// The text says why it could not even be tested.
    Unchecked(String),
    /// The inputs, and what each side gives.
    Refuted(Vec<String>),
    /// Its guards never hold, or its ops do not exist together.
    NeverApplies,
    /// It has no use on the targets at hand, but may have on others.
    NotForTarget,
}

pub struct Judge<'a> {
    solver: &'a Solver,
    verdict: Verdict,
    /// Some inputs are known, or at least not known not, to meet the assumptions of an instance.
    applies: bool,
    /// The choices of types that are done, as far as they matter to the formulas.
    done: FxHashSet<(usize, usize, Vec<Option<Type>>)>,
    is_over_budget: bool,
}

impl<'a> Judge<'a> {
    pub fn new(solver: &'a Solver) -> Self {
        Judge { solver, verdict: Verdict::Proved, applies: false, done: FxHashSet::default(), is_over_budget: false }
    }

    /// `None` while it has applied nowhere.
    pub fn verdict(&self) -> Option<Verdict> {
        (self.applies || self.verdict != Verdict::Proved).then(|| self.verdict.clone())
    }

    /// `context` tells the readings of one claim apart.
    pub fn read(&mut self, reading: &Reading, shape: &Shape, context: usize, types: Types) -> io::Result<()> {
        let (choices, is_complete) = reading.choices(shape, types);
        if !is_complete && types == Types::Usual {
            self.weaken(Verdict::Unchecked("it has too many combinations of types".into()));
        }
        for choice in choices {
            let essence = |ty: Type| if shape.is_lanewise { ty.with_lanes(ty.lanes.min(2)) } else { ty };
            let chosen = shape.slots.iter().map(|&slot| choice.get(slot).and_then(Datum::ty).map(essence));
            let key = (if shape.computes_by_target { context } else { 0 }, reading.statement, chosen.collect());
            if !matches!(self.verdict, Verdict::Refuted(_))
                && !self.done.contains(&key)
                && self.at_types(reading, shape, &choice)?
            {
                self.done.insert(key);
            }
        }
        Ok(())
    }

    /// Whether there is an instance at these types.
    fn at_types(&mut self, reading: &Reading, shape: &Shape, types: &Statics) -> io::Result<bool> {
        let instances = |few| {
            let each = reading.immediates(types, few)?.into_iter().map(|it| reading.instance(shape, types, &it));
            each.filter(|instance| !matches!(instance, Err(Stop::NoValue))).collect::<Result<Vec<_>, _>>()
        };
        let found = instances(FEW_VALUES[0])
            .or_else(|stop| if stop == Stop::NeedsValues { instances(FEW_VALUES[1]) } else { Err(stop) });
        match &found {
            Ok(instances) => instances.iter().try_for_each(|instance| self.examine(reading.subject, instance))?,
            Err(Stop::NoValue) => {}
            Err(Stop::NeedsValues) => self
                .weaken(Verdict::Unchecked("a type or a list in it depends on an immediate with many values".into())),
            Err(Stop::Unsupported(why)) => self.weaken(Verdict::Unchecked(why.clone())),
        }
        Ok(found.is_ok_and(|instances| !instances.is_empty()))
    }

    fn weaken(&mut self, verdict: Verdict) {
        let rank = |verdict: &Verdict| match verdict {
            Verdict::Tested(_) => 1,
            Verdict::Unchecked(_) => 2,
            Verdict::Refuted(_) => 3,
            _ => 0,
        };
        if rank(&verdict) > rank(&self.verdict) {
            self.verdict = verdict;
        }
    }

    fn examine(&mut self, subject: Subject, instance: &Instance) -> io::Result<()> {
        if !self.applies {
            self.applies = !matches!(
                self.solver.decide(&Query::of_assumptions(&instance.formula, &instance.assumptions))?,
                Answer::Impossible
            );
        }
        if instance.faults.is_empty() || matches!(self.verdict, Verdict::Refuted(_)) {
            return Ok(());
        }
        let slicer = Slicer::new(&instance.formula, &instance.assumptions);
        for &fault in &instance.faults {
            // A solution of the slice may break an assumption that was left out.
            let Some(_) = self.solve(instance, &slicer.around(fault))? else { continue };
            let whole = Query::new(&instance.formula, fault, &instance.assumptions);
            let Some(found) = self.solve(instance, &whole)? else { continue };
            let values = whole.in_source(&found, instance.formula.len());
            self.weaken(Verdict::Refuted(instance.describe(values, side_names(subject))));
            break;
        }
        Ok(())
    }

    /// Once an instance is over budget the claim can no longer be proved, so the rest are only tested.
    fn solve(&mut self, instance: &Instance, query: &Query) -> io::Result<Option<Values>> {
        if !instance.is_approximation && !self.is_over_budget {
            match self.solver.decide(query)? {
                Answer::Impossible => return Ok(None),
                Answer::Found(values) => return Ok(Some(values)),
                Answer::Unknown => self.is_over_budget = true,
            }
        }
        let outcome = self.solver.test(query)?;
        self.weaken(match outcome {
            _ if instance.is_approximation => Verdict::Tested("it approximates a library function".into()),
            Err(false) if self.verdict == Verdict::Proved => Verdict::Unchecked(format!(
                "over budget at {}, where no input was found to test it on",
                instance.types()
            )),
            _ => Verdict::Tested(format!("over budget at {}", instance.types())),
        });
        Ok(outcome.ok())
    }
}

fn side_names(subject: Subject) -> [&'static str; 2] {
    match subject {
        Subject::Rule(_) => ["the left side", "the right side"],
        Subject::Pattern(_) | Subject::Values(_) => ["the meaning", "the pattern"],
        Subject::Commutes(_) => ["the op", "exchanging the operands"],
        Subject::Optional(_) => ["the op", "leaving it out"],
        Subject::Row(_) => ["the op", "the row"],
        Subject::Binding(_) => ["the upstream op", "the binding"],
    }
}
