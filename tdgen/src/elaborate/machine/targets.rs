//! Defines a target: its convention or its types, its features, and the commands that assemble and run its code.

use crate::diagnostics::{Outcome, Place, Problem, either};
use crate::elaborate::Elaborator;
use crate::elaborate::fields::Record;
use crate::elaborate::names::Space;
use crate::elaborate::scope::Env;
use crate::elaborate::value::Value;
use crate::model::{Api, Container, Convention, Gpu, Target};
use crate::syntax::ast;

impl Elaborator<'_> {
    pub fn define_target(&mut self, env: &Env, written: &ast::Record) -> Outcome<()> {
        let name = self.identifier(env, &written.name)?;
        self.define_outcome(Space::Target, env, &name, Ok(Value::Reserved))?;
        let mut fields = self.record(env, &name, &written.body);
        let record = &mut fields;
        let pointer = self.required(record, "pointer", Self::known_type);
        let values = self.values(record);
        let convention = values.is_none().then(|| self.required(record, "convention", Self::convention)).flatten();
        let fixed_features = self.optional(record, "fixed_features", Self::features).unwrap_or_default();
        let features = self.optional(record, "features", Self::features).unwrap_or_default();
        let container = self.optional(record, "container", Self::container).unwrap_or_default();
        let preamble = self.optional(record, "preamble", Self::known_text).unwrap_or_default();
        let architecture = self.optional(record, "architecture", Self::known_text).unwrap_or_default();
        let structured = self.optional(record, "structured", Self::known_bool).unwrap_or(false);
        let [assemble, link, run, validate] = ["assemble", "link", "run", "validate"]
            .map(|field| self.optional(record, field, Self::command).unwrap_or_default());
        let gpu = self.gpu(record);
        let execution_mask = self.optional(record, "execution_mask", Self::register);
        let code_object = (container == Container::Amdhsa).then(|| self.code_object(record));
        self.close_record(fields)?;
        let pointer = pointer.filter(|_| convention.is_some() || values.is_some()).ok_or(Problem::SILENT)?;
        self.subjects.targets.push(env.place(name.span));
        self.description.targets.push(Target {
            dialect: self.current,
            name: name.text.to_string(),
            features,
            fixed_features,
            pointer,
            convention,
            values,
            execution_mask,
            container,
            code_object,
            preamble,
            assemble,
            link,
            run,
            validate,
            architecture,
            structured,
            gpu,
            origin: self.origin(name.span),
        });
        Ok(())
    }

    fn convention(&mut self, value: &Value, place: &Place) -> Outcome<Convention> {
        if let Value::Convention(it) = value {
            Ok((**it).clone())
        } else {
            Err(self.expected("a convention", value, place))
        }
    }

    fn gpu(&mut self, record: &mut Record) -> Option<Gpu> {
        self.optional(record, "kernels", Self::known_bool).filter(|&kernels| kernels)?;
        let wave_size = self.optional(record, "wave_size", Self::power_of_two);
        let [shuffles, calls] =
            ["shuffles", "calls"].map(|field| self.optional(record, field, Self::known_bool).unwrap_or(true));
        let runner = self.optional(record, "runner", Self::api);
        Some(Gpu { wave_size, shuffles, calls, runner })
    }

    fn api(&mut self, value: &Value, place: &Place) -> Outcome<Api> {
        match self.known_text(value, place)?.as_str() {
            "vulkan" => Ok(Api::Vulkan),
            "opencl" => Ok(Api::OpenCl),
            _ => Err(place.error("a runner is `vulkan` or `opencl`")),
        }
    }

    fn container(&mut self, value: &Value, place: &Place) -> Outcome<Container> {
        let known = either(<Container as strum::VariantNames>::VARIANTS);
        self.known_text(value, place)?.parse().map_err(|_| place.error(format!("a container is {known}")))
    }

    pub(super) fn command(&mut self, value: &Value, place: &Place) -> Outcome<Vec<String>> {
        self.elements(value, place)?.iter().map(|word| self.known_text(word, place)).collect()
    }
}
