//! Writes seeded random control flow as MLIR: irreducible cycles, switches, early returns and endless loops.
//!
//! Every block mixes values of its dominators into a hash, so a wrong path or a stale value changes the result.

use fastrand::Rng;
use itertools::Itertools;

/// How many blocks run before the branches stop going back.
const FUEL: usize = 30;

#[derive(Clone)]
enum End {
    Jump(usize),
    /// The second edge leads forward, and is taken once the fuel is spent.
    Branch(usize, usize),
    /// So does the first here, the default.
    Switch(Vec<usize>),
    Return,
    /// Goes on, past an edge that is never taken, to a trap or an endless loop.
    Avoid(usize),
}

impl End {
    fn targets(&self) -> Vec<usize> {
        match self {
            End::Jump(target) | End::Avoid(target) => vec![*target],
            End::Branch(yes, no) => vec![*yes, *no],
            End::Switch(targets) => targets.clone(),
            End::Return => Vec::new(),
        }
    }
}

struct Generator {
    random: Rng,
    ends: Vec<End>,
    /// For each block, a bit for each block that dominates it.
    dominators: Vec<u64>,
}

/// `@case{seed}(%input, %trace, %at) -> i32`, which also updates `%trace[%at]`.
pub fn function(seed: u64, trace: &str) -> String {
    let mut generator = Generator { random: Rng::with_seed(seed), ends: Vec::new(), dominators: Vec::new() };
    let count = 3 + generator.below(if seed.is_multiple_of(16) { 60 } else { 12 });
    generator.choose_edges(count);
    generator.find_dominators();
    let reached: Vec<usize> = (0..count).filter(|&block| generator.dominators[block] != u64::MAX).collect();
    let blocks: String = reached.into_iter().map(|block| generator.block(block, trace)).collect();
    let constants: String = (0..=FUEL).map(|n| format!("  %c{n} = arith.constant {n} : i32\n")).collect();
    format!(
        "func.func private @case{seed}(%input: i32, %trace: {trace}, %at: index) -> i32 {{
{constants}  %odd = arith.constant 747796405 : i32
  cf.br ^b0(%c{FUEL}, %input, %input : i32, i32, i32)
{blocks}^endless:
  memref.store %input, %trace[%at] : {trace}
  cf.br ^endless
^impossible:
  memref.store %input, %trace[%at] : {trace}
  ub.unreachable
}}
"
    )
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.random.u32(..) as usize % bound
    }

    fn after(&mut self, block: usize) -> usize {
        let reach = if self.below(4) == 0 { usize::MAX } else { 3 };
        block + 1 + self.below(reach.min(self.ends.len() - 1 - block))
    }

    fn near(&mut self, block: usize) -> usize {
        if self.below(3) == 0 { block - self.below(block.min(6) + 1) } else { self.after(block) }
    }

    fn choose_edges(&mut self, count: usize) {
        self.ends = vec![End::Return; count];
        for block in 0..count - 1 {
            self.ends[block] = match self.below(16) {
                0 | 1 => End::Jump(self.after(block)),
                2 if block > 2 => End::Return,
                3 => End::Avoid(self.after(block)),
                4 | 5 => End::Switch([vec![self.after(block)], (0..5).map(|_| self.near(block)).collect()].concat()),
                6..=8 if block > 0 => {
                    // A loop that is tested at its top. Its exit lies beyond every jump back to it.
                    let header = block - 1 - self.below(block.min(4));
                    if matches!(self.ends[header], End::Jump(target) if target < header) {
                        End::Jump(block + 1)
                    } else {
                        self.ends[header] = End::Branch(header + 1, self.after(block));
                        End::Jump(header)
                    }
                }
                _ => End::Branch(self.near(block), self.after(block)),
            };
        }
    }

    fn find_dominators(&mut self) {
        self.dominators = vec![u64::MAX; self.ends.len()];
        self.dominators[0] = 1;
        for _ in 0..self.ends.len() {
            for (block, end) in self.ends.iter().enumerate() {
                for target in end.targets() {
                    self.dominators[target] &= self.dominators[block] | 1 << target;
                }
            }
        }
    }

    fn value(&mut self, block: usize) -> String {
        let above: Vec<usize> = (0..self.ends.len()).filter(|it| self.dominators[block] >> it & 1 == 1).collect();
        format!("%{}{}", ["hash", "passed", "mixed"][self.below(3)], above[self.below(above.len())])
    }

    fn edge(&mut self, from: usize, to: usize) -> String {
        let passed = if self.below(4) == 0 { format!("%c{}", self.below(4)) } else { self.value(from) };
        format!("^b{to}(%left{from}, %mixed{from}, {passed} : i32, i32, i32)")
    }

    fn block(&mut self, b: usize, trace: &str) -> String {
        let earlier = self.value(b).replace(&format!("%mixed{b}"), &format!("%passed{b}"));
        let mut text = format!(
            "^b{b}(%fuel{b}: i32, %hash{b}: i32, %passed{b}: i32):
  %left{b} = arith.subi %fuel{b}, %c1 : i32
  %product{b} = arith.muli %hash{b}, %odd : i32
  %mixed{b} = arith.addi %product{b}, {earlier} : i32
"
        );
        if self.below(2) == 0 {
            text += &format!(
                "  %old{b} = memref.load %trace[%at] : {trace}
  %new{b} = arith.subi %mixed{b}, %old{b} : i32
  memref.store %new{b}, %trace[%at] : {trace}
"
            );
        }
        // A choice that depends on the fuel alone is often the same in all lanes.
        let (source, shift) = if self.below(4) == 0 { ("fuel", 2) } else { ("mixed", 29) };
        text + &format!(
            "  %bits{b} = arith.shrui %{source}{b}, %c{shift} : i32
  %alive{b} = arith.cmpi sgt, %fuel{b}, %c0 : i32
  %key{b} = arith.select %alive{b}, %bits{b}, %c0 : i32
  {}
",
            self.terminator(b)
        )
    }

    fn terminator(&mut self, b: usize) -> String {
        match self.ends[b].clone() {
            End::Jump(target) => format!("cf.br {}", self.edge(b, target)),
            End::Branch(yes, no) => {
                let (yes, no) = (self.edge(b, yes), self.edge(b, no));
                let (test, first, second) = if self.below(2) == 0 { ("ugt", yes, no) } else { ("ule", no, yes) };
                format!("%if{b} = arith.cmpi {test}, %key{b}, %c2 : i32\n  cf.cond_br %if{b}, {first}, {second}")
            }
            End::Switch(targets) => {
                let label = |key: usize| if key == 0 { "default".into() } else { key.to_string() };
                let mut cases = targets.iter().enumerate().map(|(key, &to)| label(key) + ": " + &self.edge(b, to));
                format!("cf.switch %key{b} : i32, [{}]", cases.join(", "))
            }
            End::Return => {
                format!("%result{b} = arith.xori %hash{b}, {} : i32\n  return %result{b} : i32", self.value(b))
            }
            End::Avoid(target) => {
                let (never, on) = (["^endless", "^impossible"][self.below(2)], self.edge(b, target));
                format!("%if{b} = arith.cmpi sgt, %fuel{b}, %c{FUEL} : i32\n  cf.cond_br %if{b}, {never}, {on}")
            }
        }
    }
}
