//! Prints a program: described ops in generic syntax, inside upstream's `func`, `cf` and `memref.global`.

use std::fmt::Write;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use tdgen::Description;
use tdgen::generate::mlir_type;
use tdgen::model::{AddressSpace, CoreOp, Datum, ImmediateKind, Type};

use super::{CAST, key, linkage, spelling};
use crate::Program;
use crate::ir::{Block, BlockData, Edge, Function, Global, Inst, Location, Signature, Terminator, Value, Visibility};

/// A global's last zeros are written out if there are no more than this.
const SHOWN_ZEROS: u64 = 256;

pub fn print(description: &Description, program: &Program) -> String {
    let (mut printed, locations) = listing(description, program);
    for (number, location) in locations.into_iter().enumerate() {
        let position = |file: &str| format!("{}:{}:{}", spelling::string(file), location.line, location.column);
        let mut text = location.file.as_ref().map_or("unknown".into(), |file| position(file));
        if let Some(name) = &location.name {
            text = format!("{}({text})", spelling::string(name));
        }
        _ = writeln!(printed, "#loc{number} = loc({text})");
    }
    printed
}

/// The module alone, and what each `loc(#locN)` at the end of a line stands for.
pub fn listing<'a>(description: &'a Description, program: &'a Program) -> (String, IndexSet<&'a Location>) {
    let module = &program.module;
    let signatures = module.functions.iter().map(|function| (&*function.name, &function.signature)).collect();
    let mut printer = Printer { description, signatures, locations: IndexSet::new(), text: String::new(), casts: 0 };
    let mut attributes = vec![format!("{} = \"{}\"", key::STAGE, program.stage)];
    if let Some(target) = description.target() {
        let features = description.enabled_features().map(spelling::string).join(", ");
        attributes.push(format!("{} = {}", key::TARGET, spelling::string(&target.name)));
        attributes.push(format!("{} = [{features}]", key::FEATURES));
    }
    let assembly = module.assembly.iter().map(|line| spelling::string(line)).join(", ");
    attributes.extend((!assembly.is_empty()).then(|| format!("{} = [{assembly}]", key::ASSEMBLY)));
    attributes.extend(module.has_line_table.then(|| key::LINE_TABLE.into()));
    printer.line(format!("module attributes{} {{", dictionary(&attributes)));
    module.globals.iter().for_each(|global| printer.global(global));
    module.functions.iter().for_each(|function| printer.function(function));
    printer.line("}".into());
    (printer.text, printer.locations)
}

struct Printer<'a> {
    description: &'a Description,
    signatures: FxHashMap<&'a str, &'a Signature>,
    locations: IndexSet<&'a Location>,
    text: String,
    casts: u32,
}

impl<'a> Printer<'a> {
    fn line(&mut self, line: String) {
        self.text.extend([&line, "\n"]);
    }

    fn located(&mut self, line: String, location: &'a Location) {
        let (number, _) = self.locations.insert_full(location);
        self.line(format!("{line} loc(#loc{number})"));
    }

    fn global(&mut self, global: &'a Global) {
        let given = global.contents.as_ref().map_or(0, Vec::len) as u64;
        let shown = if given == 0 || global.size - given <= SHOWN_ZEROS { global.size } else { given };
        let mut attributes = vec![format!("alignment = {}", global.alignment)];
        attributes.extend((shown != global.size).then(|| format!("{} = {}", key::SIZE, global.size)));
        if global.space != AddressSpace::Generic {
            attributes.push(format!("{} = \"{}\"", key::SPACE, global.space));
        }
        if global.element != Type::I8 {
            attributes.push(format!("{} = {}", key::ELEMENT, mlir_type(self.description, global.element)));
        }
        attributes.extend(linkage::print(&global.linkage, &global.relocations));
        let value = match &global.contents {
            None => String::new(),
            Some(bytes) if bytes.is_empty() => " = dense<0>".into(),
            Some(bytes) => {
                let mut digits = String::new();
                let padded = bytes.iter().chain(std::iter::repeat(&0)).take(shown as usize);
                padded.for_each(|byte| _ = write!(digits, "{byte:02X}"));
                format!(" = dense<\"0x{digits}\">")
            }
        };
        let private = if global.visibility == Visibility::Private { "\"private\" " } else { "" };
        let constant = if global.constant { "constant " } else { "" };
        let (name, attributes) = (spelling::symbol(&global.name), dictionary(&attributes));
        let line = format!("  memref.global {private}{constant}{name} : memref<{shown}xi8>{value}{attributes}");
        self.located(line, &global.location);
    }

    fn function(&mut self, function: &'a Function) {
        let Signature { parameters, results, .. } = &function.signature;
        let parameters = match function.blocks.get(Block::ENTRY) {
            Some(entry) => self.parameters(function, entry),
            None => spelling::types(self.description, parameters),
        };
        let ty = spelling::function_type(&parameters, &spelling::types(self.description, results), results.len());
        let is_private = function.visibility == Visibility::Private || function.is_declaration();
        let (private, name) = (if is_private { "private " } else { "" }, spelling::symbol(&function.name));
        let attributes = dictionary(&self.function_attributes(function));
        let head = format!("  func.func {private}{name}{} attributes{attributes}", ty.trim_end_matches(" -> ()"));
        if function.is_declaration() {
            return self.located(head, &function.location);
        }
        self.line(head + " {");
        self.casts = 0;
        function.blocks.iter().for_each(|(id, block)| self.block(function, id, block));
        self.located("  }".into(), &function.location);
    }

    fn function_attributes(&self, function: &Function) -> Vec<String> {
        let [arguments, results] = [&function.source_arguments, &function.source_results]
            .map(|all| all.iter().map(|argument| spelling::argument(self.description, argument)).join(", "));
        let source = spelling::function_type(&arguments, &results, function.source_results.len());
        let passing = &function.signature.passing;
        let codes = spelling::list(passing.iter().map(|&code| code as i128));
        let mut attributes = vec![format!("{} = {source}", key::SOURCE)];
        attributes.extend((!passing.is_empty()).then(|| format!("{} = {codes}", key::PASSING)));
        attributes.extend(function.no_inline.then(|| "no_inline".into()));
        attributes.extend(function.keeps_size.then(|| key::KEEPS_SIZE.into()));
        let unaliased = spelling::list(function.unaliased.iter().map(|&at| at as i128));
        attributes.extend((!function.unaliased.is_empty()).then(|| format!("{} = {unaliased}", key::UNALIASED)));
        attributes.extend(function.is_reentered.then(|| key::REENTERED.into()));
        attributes.extend(linkage::print(&function.linkage, &[]));
        if let Some(kernel) = function.kernel {
            attributes.push(key::KERNEL.into());
            attributes.extend(kernel.has_workspace.then(|| key::WORKSPACE.into()));
            let names = function.argument_names.iter().map(|name| spelling::string(name)).join(", ");
            attributes.push(format!("{} = [{names}]", key::NAMES));
            for (key, sizes) in [(key::BLOCK_SIZE, kernel.block_size), (key::GRID_SIZE, kernel.grid_size)] {
                attributes.extend(sizes.map(|sizes| format!("{key} = {}", spelling::list(sizes.map(i128::from)))));
            }
        }
        // MLIR wants every declaration to be private.
        let is_public_declaration = function.is_declaration() && function.visibility == Visibility::Public;
        attributes.extend(is_public_declaration.then(|| key::PUBLIC.into()));
        attributes
    }

    fn parameters(&self, function: &Function, block: &BlockData) -> String {
        let typed = |&value: &Value| format!("{value}: {}", mlir_type(self.description, function.values[value]));
        block.parameters.iter().map(typed).join(", ")
    }

    fn block(&mut self, function: &Function, id: Block, block: &'a BlockData) {
        match id {
            Block::ENTRY => {}
            _ if block.parameters.is_empty() => self.line(format!("  {id}:")),
            _ => self.line(format!("  {id}({}):", self.parameters(function, block))),
        }
        for inst in &block.insts {
            let op = match self.description.ops[inst.op].signature.variadic {
                true if self.description.is(inst.op, CoreOp::Assembly) => self.variadic_op(function, inst),
                true if inst.is_call(self.description) => self.call(function, inst),
                true => self.variadic_op(function, inst),
                false => self.op(function, inst),
            };
            let results = if inst.results.is_empty() { String::new() } else { names(&inst.results) + " = " };
            self.located(format!("    {results}{op}"), &inst.location);
        }
        let typed = |values: &[Value]| format!("{} : {}", names(values), self.types(function, values));
        let edge = |edge: &Edge| match &edge.arguments[..] {
            [] => edge.block.to_string(),
            arguments => format!("{}({})", edge.block, typed(arguments)),
        };
        let terminator = match &block.terminator {
            Terminator::Jump(to) => format!("cf.br {}", edge(to)),
            Terminator::Branch(condition, [yes, no]) => format!("cf.cond_br {condition}, {}, {}", edge(yes), edge(no)),
            Terminator::Return(values) if values.is_empty() => "return".into(),
            Terminator::Return(values) => format!("return {}", typed(values)),
            Terminator::Unreachable => "ub.unreachable".into(),
        };
        self.located(format!("    {terminator}"), &block.location);
    }

    fn types(&self, function: &Function, values: &[Value]) -> String {
        spelling::types(self.description, &function.types(values))
    }

    fn op_type(&self, function: &Function, operands: &[Value], results: &[Value]) -> String {
        spelling::function_type(&self.types(function, operands), &self.types(function, results), results.len())
    }

    fn places(&self, inst: &Inst) -> Option<String> {
        let read = if self.description.is(inst.op, CoreOp::Move) { 1 } else { inst.operands.len() };
        let places = || format!("{} = {}", key::PLACES, spelling::places(self.description, &inst.places, read));
        (!inst.places.is_empty()).then(places)
    }

    fn immediates(&self, function: &Function, inst: &Inst) -> Vec<String> {
        let result = inst.results.first().map_or(Type::I64, |&value| function.values[value]);
        let signature = &self.description.ops[inst.op].signature;
        let declared = signature.immediates.iter().enumerate();
        let immediates = declared.zip(&inst.immediates).filter_map(|((at, immediate), datum)| {
            let value = match (&immediate.kind, datum) {
                _ if let Some(attribute) = signature.attribute(at) => {
                    self.description.cases(attribute).into_iter().nth(datum.int()?.try_into().ok()?)?
                }
                (ImmediateKind::Label, _) => return None,
                (ImmediateKind::Constant | ImmediateKind::Pool, _) => {
                    spelling::constant(self.description, self.description.underlying(result), datum)
                }
                (_, Datum::List(items)) => spelling::list(items.iter().copied()),
                (_, Datum::Text(text)) if self.description.is(inst.op, CoreOp::Assembly) => spelling::string(text),
                (_, Datum::Text(name)) => spelling::symbol(name),
                _ => spelling::integer(datum.int()?),
            };
            Some(format!("{} = {value}", immediate.name))
        });
        immediates.collect()
    }

    fn op(&self, function: &Function, inst: &Inst) -> String {
        let attributes =
            dictionary(&self.immediates(function, inst).into_iter().chain(self.places(inst)).collect_vec());
        let ty = self.op_type(function, &inst.operands, &inst.results);
        format!("\"{}\"({}){attributes} : {ty}", self.description.op_name(inst.op), names(&inst.operands))
    }

    /// IRDL cannot state an op with operands of any types, so a call is upstream's.
    fn call(&mut self, function: &Function, inst: &'a Inst) -> String {
        let name = inst.immediates.first().and_then(Datum::text);
        let (address, arguments) = inst.operands.split_at(usize::from(name.is_none()));
        let ty = self.op_type(function, arguments, &inst.results);
        let codes = inst.immediates.last().and_then(Datum::list).filter(|codes| !codes.is_empty());
        let passing = codes.map(|codes| format!("{} = {}", key::PASSING, spelling::list(codes.iter().copied())));
        let attributes = dictionary(&passing.into_iter().chain(self.places(inst)).collect_vec());
        let rest = format!("({}){attributes} : {ty}", names(arguments));
        let fits = |declared: &&Signature| {
            declared.parameters[..] == function.types(arguments)[..]
                && declared.results[..] == function.types(&inst.results)[..]
        };
        let cast = match name {
            Some(name) if self.signatures.get(&**name).is_some_and(fits) => {
                return format!("call {}{rest}", spelling::symbol(name));
            }
            Some(name) => format!("to {ty} {{{} = {}}}", key::CALLEE, spelling::symbol(name)),
            None => format!("{} : {} to {ty}", names(address), self.types(function, address)),
        };
        self.call_through(&cast, &rest, &inst.location)
    }

    /// For the same reason, any other variadic op is printed as a call of that op.
    fn variadic_op(&mut self, function: &Function, inst: &'a Inst) -> String {
        let ty = self.op_type(function, &inst.operands, &inst.results);
        let mut attributes = vec![format!("{} = \"{}\"", key::OP, self.description.op_name(inst.op))];
        attributes.extend(self.immediates(function, inst));
        let rest = format!("({}){} : {ty}", names(&inst.operands), dictionary(self.places(inst).as_slice()));
        self.call_through(&format!("to {ty}{}", dictionary(&attributes)), &rest, &inst.location)
    }

    fn call_through(&mut self, cast: &str, rest: &str, location: &'a Location) -> String {
        self.casts += 1;
        self.located(format!("    %callee{} = {CAST} {cast}", self.casts), location);
        format!("call_indirect %callee{}{rest}", self.casts)
    }
}

fn names(values: &[Value]) -> String {
    values.iter().join(", ")
}

fn dictionary(attributes: &[String]) -> String {
    if attributes.is_empty() { String::new() } else { format!(" {{{}}}", attributes.join(", ")) }
}
