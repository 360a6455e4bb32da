//! `java.lang.StackTraceElement`.

use core::fmt::{self, Write};

const UNKNOWN_LINE: i32 = -1;
const NATIVE_LINE: i32 = -2;

/// A frame with its names, which prints as Java's `toString` does and compares as its `equals`.
///
/// `S` is any kind of string: `&str`, `String`, `Rc<str>`...
///
/// ```
/// let element = vm_stackwalk::StackTraceElement::new("java.lang.Thread", "run")
///     .jdk_module("java.base", Some("17"))
///     .file("Thread.java")
///     .line(840);
/// assert_eq!(element.to_string(), "java.base/java.lang.Thread.run(Thread.java:840)");
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct StackTraceElement<S> {
    class: S,
    method: S,
    file: Option<S>,
    line: i32,
    loader: Option<S>,
    module: Option<S>,
    version: Option<S>,
    built_in_loader: bool,
    jdk_module: bool,
}

impl<S: AsRef<str>> StackTraceElement<S> {
    /// An element with an unknown source. `class` is as `Class.getName` gives it, with dots.
    pub fn new(class: S, method: S) -> Self {
        Self {
            class,
            method,
            file: None,
            line: UNKNOWN_LINE,
            loader: None,
            module: None,
            version: None,
            built_in_loader: false,
            jdk_module: false,
        }
    }

    /// The source file, if it is known.
    pub fn file(self, file: impl Into<Option<S>>) -> Self {
        Self { file: file.into(), ..self }
    }

    /// The line as Java has it: -2 for a native method, and otherwise negative if unknown.
    pub fn line(self, line: i32) -> Self {
        Self { line, ..self }
    }

    /// Marks the method as native.
    pub fn native(self) -> Self {
        self.line(NATIVE_LINE)
    }

    /// The name of the class's loader.
    pub fn loader(self, name: impl Into<Option<S>>) -> Self {
        Self { loader: name.into(), built_in_loader: false, ..self }
    }

    /// The name of one of the JDK's own loaders, `app` or `platform`, which is not printed.
    pub fn built_in_loader(self, name: S) -> Self {
        Self { loader: Some(name), built_in_loader: true, ..self }
    }

    /// The class's module, and its version.
    pub fn module(self, name: impl Into<Option<S>>, version: Option<S>) -> Self {
        Self { module: name.into(), version, jdk_module: false, ..self }
    }

    /// A JDK module that cannot be upgraded. Only thread dumps print its version.
    pub fn jdk_module(self, name: S, version: Option<S>) -> Self {
        Self { module: Some(name), version, jdk_module: true, ..self }
    }

    /// HotSpot's own form, with the module inside the brackets and no loader.
    pub(super) fn write_as_in_dumps(&self, out: &mut impl Write) -> fmt::Result {
        write!(out, "{}.{}(", self.class.as_ref(), self.method.as_ref())?;
        if self.write_module(out, true)? {
            out.write_char('/')?;
        }
        self.write_place(out)
    }

    /// Returns whether there is a module.
    fn write_module(&self, out: &mut impl Write, with_version: bool) -> Result<bool, fmt::Error> {
        let Some(module) = non_empty(&self.module) else { return Ok(false) };
        out.write_str(module)?;
        if let Some(version) = non_empty(&self.version).filter(|_| with_version) {
            write!(out, "@{version}")?;
        }
        Ok(true)
    }

    fn write_place(&self, out: &mut impl Write) -> fmt::Result {
        match (text(&self.file), self.line) {
            (_, NATIVE_LINE) => out.write_str("Native Method)"),
            (None, _) => out.write_str("Unknown Source)"),
            (Some(file), line @ 0..) => write!(out, "{file}:{line})"),
            (Some(file), _) => write!(out, "{file})"),
        }
    }

    fn compared(&self) -> (i32, &str, &str, [Option<&str>; 4]) {
        let optional = [&self.file, &self.loader, &self.module, &self.version].map(text);
        (self.line, self.method.as_ref(), self.class.as_ref(), optional)
    }
}

fn text<S: AsRef<str>>(field: &Option<S>) -> Option<&str> {
    field.as_ref().map(S::as_ref)
}

fn non_empty<S: AsRef<str>>(field: &Option<S>) -> Option<&str> {
    text(field).filter(|text| !text.is_empty())
}

impl<S: AsRef<str>> fmt::Display for StackTraceElement<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let loader = non_empty(&self.loader).filter(|_| !self.built_in_loader);
        if let Some(loader) = loader {
            write!(out, "{loader}/")?;
        }
        if self.write_module(out, !self.jdk_module)? || loader.is_some() {
            out.write_char('/')?;
        }
        write!(out, "{}.{}(", self.class.as_ref(), self.method.as_ref())?;
        self.write_place(out)
    }
}

impl<S: AsRef<str>> PartialEq for StackTraceElement<S> {
    fn eq(&self, other: &Self) -> bool {
        self.compared() == other.compared()
    }
}

impl<S: AsRef<str>> Eq for StackTraceElement<S> {}
