//! The code for one tracepoint.
//!
//! Its macro tests the switch and only then evaluates the arguments. Its function gives them their
//! types, and keeps the recording code out of the caller.

use super::assertion::Assertion;
use crate::tdf::Tracepoint;
use crate::{ArgType, Error, ErrorKind};

pub(super) struct Call<'a> {
    pub tracepoint: &'a Tracepoint,
    /// The path of the generated module, without `crate::`.
    pub module: &'a str,
    /// The name of the component's static.
    pub component: &'a str,
    pub label: &'a str,
    pub compiled_in: bool,
}

impl Call<'_> {
    pub fn macro_and_test(&self) -> String {
        let Self { tracepoint, module, component, .. } = self;
        let (name, id) = (tracepoint.name(), tracepoint.id());
        let is_on = |private: &str| match self.compiled_in {
            true => format!("{private}::{component}[{id}].is_on()"),
            false => "false".to_owned(),
        };
        let private = format!("$crate::{module}::__private");
        let mut guard = is_on(&private);
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        if tracepoint.takes_thread() {
            parameters.push("$thread:expr".to_owned());
            arguments.push("&$thread".to_owned());
        }
        if let Some(condition) = tracepoint.condition() {
            let Assertion { arity, holds, text } = Assertion::translate(condition);
            parameters.extend((1..=arity).map(|n| format!("$p{n}:expr")));
            arguments.extend(["file!()".to_owned(), "line!() as i32".to_owned(), text]);
            guard += &format!(" && ::vm_trace::__private::fails({holds})");
        } else {
            for (n, arg) in (1..).zip(tracepoint.args()) {
                parameters.push(format!("$p{n}:expr"));
                let borrow =
                    if matches!(arg, ArgType::Text | ArgType::CountedText) { "&" } else { "" };
                arguments.push(format!("{borrow}$p{n}"));
            }
        }

        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
        let text = tracepoint.condition().unwrap_or(tracepoint.template());
        let doc = format!("`{}.{id}`: `{text}`", self.label);
        let mut code = format!(
            "
#[doc = {doc:?}]
#[allow(unused_macros)]
macro_rules! r#{name} {{
    ({parameters} $(,)?) => {{
        if {guard} {{
            {private}::r#{name}({arguments});
        }}
    }};
}}
#[allow(unused_imports)]
pub(crate) use r#{name};
"
        );
        if tracepoint.has_test() {
            code += &format!(
                "
/// Whether `{name}` is on.
#[allow(dead_code, non_snake_case)]
#[inline]
pub(crate) fn TrcEnabled_{name}() -> bool {{
    {}
}}
",
                is_on("__private")
            );
        }
        code
    }

    pub fn function(&self) -> Result<String, Error> {
        let Self { tracepoint, component, label, .. } = self;
        let (name, id) = (tracepoint.name(), tracepoint.id());
        let error = |message: &str| Error::new(ErrorKind::Tdf, message).at(tracepoint.position);
        if !is_identifier(name) {
            return Err(error("a tracepoint's name must be a Rust identifier"));
        }

        let mut parameters = Vec::new();
        if tracepoint.takes_thread() {
            parameters.push("thread: &ThreadTrace".to_owned());
        }
        let mut packed = "()".to_owned();
        for (n, arg) in (1..).zip(tracepoint.args()) {
            let Some(rust_type) = rust_type(arg) else {
                return Err(error("Rust has no long double; write `%f` for `%Lf`"));
            };
            parameters.push(format!("p{n}: {rust_type}"));
            packed = match arg {
                ArgType::Pointer => format!("({packed}, Address::address(&p{n}))"),
                ArgType::Text => format!("({packed}, rt::Terminated::new(p{n}))"),
                ArgType::CountedText => format!("({packed}, rt::Counted::new(p{n}))"),
                _ => format!("({packed}, p{n})"),
            };
        }
        let parameters = parameters.join(", ");
        let site =
            format!("rt::Site {{ component: &super::{component}, id: {id}, label: {label:?} }}");
        let is_assertion = tracepoint.condition().is_some();
        let fire = match (is_assertion, tracepoint.takes_thread()) {
            (false, true) => "rt::fire(thread, ",
            (false, false) => "rt::fire_here(",
            (true, true) => "rt::fail(Some(thread), ",
            (true, false) => "rt::fail(None, ",
        };
        let track_caller = if is_assertion { "    #[track_caller]\n" } else { "" };
        Ok(format!(
            "{track_caller}    #[inline(never)]
    pub(crate) fn r#{name}({parameters}) {{
        {fire}{site}, {packed});
    }}

"
        ))
    }
}

fn rust_type(arg: ArgType) -> Option<&'static str> {
    Some(match arg {
        ArgType::Char => "u8",
        ArgType::I16 => "i16",
        ArgType::U16 => "u16",
        ArgType::I32 => "i32",
        ArgType::U32 => "u32",
        ArgType::I64 => "i64",
        ArgType::U64 => "u64",
        ArgType::Isize => "isize",
        ArgType::Usize => "usize",
        ArgType::Pointer => "impl Address",
        ArgType::Double => "f64",
        ArgType::LongDouble => return None,
        ArgType::Text | ArgType::CountedText => "&(impl Text + ?Sized)",
    })
}

fn is_identifier(name: &str) -> bool {
    // The others of Rust's keywords can be raw identifiers.
    !["_", "crate", "self", "Self", "super"].contains(&name)
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
