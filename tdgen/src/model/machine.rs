//! A target's registers, its calling convention, and the outside programs that build and run its code.

use serde::{Deserialize, Serialize};

use super::{Datum, Description, DialectId, FeatureSet, FunctionId, Gpu, Origin, Port, Type, TypeList, Values, index};

index!(RegisterId);
index!(RegisterClassId);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Register {
    pub name: String,
    pub class: RegisterClassId,
    /// Its position in the class. A tuple's registers have consecutive numbers.
    pub number: u32,
    /// The allocator leaves it alone, so a sequence may use it.
    pub reserved: bool,
}

/// `registers GPR = x0..=x30, sp { ... }`
///
/// A value that is narrower than its register lies in the low bits, and the others hold anything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterClass {
    pub name: String,
    pub members: Vec<RegisterId>,
    /// `let types`: what it holds. A type's values are in the first class that lists it, unless a port says otherwise.
    pub types: TypeList,
    /// `let spelling`: a function from a register to its text. Without one, the text is the name.
    pub spelling: Option<FunctionId>,
    /// `let copyable = false`: its values are flags, computed again for each use and never copied or spilled.
    pub copyable: bool,
    /// `let dwarf`: the DWARF number of the first register.
    pub dwarf: Option<u32>,
    /// `let width`: the bits of one register. A wider value spans consecutive ones. Without it, any value takes one.
    pub width: Option<u32>,
    /// `let alignment`: a function from a number of registers to what the first one's number is a multiple of.
    pub alignment: Option<FunctionId>,
    /// `let per_lane = true`: each lane of a wave has its own, and only active lanes are written.
    pub per_lane: bool,
    /// `let masks_in`: it holds an `i1` for each lane, as the bits of that class's registers from the same number on.
    pub masks_in: Option<RegisterClassId>,
    /// `let constraints`: the letters by which inline assembly asks for one of its registers.
    pub constraints: String,
    /// `let operand`: a function from a register and a modifier of inline assembly to its text. The modifier is empty
    /// if there is none, and `m` for the memory that the register points to.
    pub operand: Option<FunctionId>,
    pub origin: Origin,
}

/// `convention NAME { ... }`. Each field is a `let` of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Convention {
    pub name: String,
    /// An argument takes the next of these that is in its type's class, and otherwise lies on the stack.
    pub arguments: Vec<RegisterId>,
    pub results: Vec<RegisterId>,
    /// Holds the address of memory for results that do not fit in `results`. Without it, the first argument does.
    pub result_area: Option<RegisterId>,
    /// What a callee keeps whole.
    pub preserved: Vec<RegisterId>,
    /// What a callee keeps the low `preserved_low_bits` of.
    pub preserved_low: Vec<RegisterId>,
    pub preserved_low_bits: u32,
    pub stack_pointer: RegisterId,
    pub frame_pointer: RegisterId,
    pub return_address: RegisterId,
    /// In bytes.
    pub stack_alignment: u32,
    /// The fewest bytes that an argument on the stack takes.
    pub stack_slot: u32,
    /// An integer in two registers starts at an even one.
    pub aligned_pairs: bool,
    /// An argument or result that lies in a register of this type is passed with its sign extended to a pointer's width.
    pub sign_extended: Option<Type>,
    /// A float argument is passed as an integer if it is variadic, or if its class has no register left.
    pub floats_as_integers: bool,
    /// An array that does not fit in the registers left lies on the stack as in memory, and uses them up.
    pub whole_arrays: bool,
    /// What a float of 128 bits is passed as. By default it is `i128`.
    pub quad: Option<Type>,
    /// A variadic function saves the argument registers that are left of each of these types' classes, as that type.
    /// A `va_list` is then the address of the next argument on the stack, the end of each of these areas, and an `i32`
    /// offset from each end.
    pub variadic_saves: Vec<Type>,
    pub origin: Origin,
}

/// `target NAME { ... }`. Each field is a `let` of the same name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub dialect: DialectId,
    pub name: String,
    /// Those that are on unless the user turns them off.
    pub features: FeatureSet,
    /// Those that the user cannot turn on or off.
    pub fixed_features: FeatureSet,
    /// The integer that `legalize` turns pointers into, unless `values` holds them.
    pub pointer: Type,
    /// A target has either this, and registers, or `values`.
    pub convention: Option<Convention>,
    pub values: Option<Values>,
    /// A register of a class of masks, with a bit for each lane that runs.
    pub execution_mask: Option<RegisterId>,
    pub container: Container,
    /// Set if the container is AMDHSA.
    pub code_object: Option<super::CodeObject>,
    /// Lines that open every assembly file.
    pub preamble: String,
    /// The command that makes an object file. The input, `-o` and the output follow.
    pub assemble: Vec<String>,
    /// The C compiler driver that makes an executable. The inputs, `-o` and the output follow.
    pub link: Vec<String>,
    /// The command that runs an executable on another architecture.
    pub run: Vec<String>,
    /// The command that checks a module before a driver sees it. The file follows.
    pub validate: Vec<String>,
    /// The architecture, as Rust names it, on which an executable runs by itself.
    pub architecture: String,
    /// Whether `structure` turns control flow into nested ifs and loops.
    pub structured: bool,
    /// Set by `let kernels = true`.
    pub gpu: Option<Gpu>,
    pub origin: Origin,
}

/// The format that `emit` writes.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "snake_case")]
pub enum Container {
    #[default]
    Elf,
    Spirv,
    Amdhsa,
}

impl Description {
    /// The class that holds values of `ty` unless a port says otherwise.
    #[inline]
    pub fn default_class(&self, ty: Type) -> Option<RegisterClassId> {
        self.classes_of(ty).next()
    }

    pub fn classes_of(&self, ty: Type) -> impl Iterator<Item = RegisterClassId> {
        let holds = TypeList::test_for(ty);
        self.register_classes.iter().filter(move |(_, class)| holds(&class.types)).map(|(id, _)| id)
    }

    /// The text of a register that holds a `ty` in inline assembly, unless its class has no such modifier.
    pub fn assembly_operand(&self, register: RegisterId, ty: Type, modifier: &str) -> Option<std::sync::Arc<str>> {
        let spelling = self.register_classes[self.registers[register].class].operand?;
        let arguments = [Datum::Register(register, ty), Datum::Text(modifier.into())];
        let text = self.functions[spelling].body.evaluate(self, &arguments.into_iter().collect())?;
        text.text().filter(|text| !text.is_empty()).cloned()
    }

    /// An op that takes any values has no port for them.
    #[inline]
    pub fn class_at(&self, port: Option<&Port>, ty: Type) -> Option<RegisterClassId> {
        port.and_then(|port| port.class).or_else(|| self.default_class(ty))
    }

    pub fn port_class(&self, port: &Port, ty: Type) -> Option<RegisterClassId> {
        self.class_at(Some(port), ty)
    }
}
