//! One named value, as plain data.

use std::fmt;

/// What a value measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// A plain number.
    None = 1,
    /// A size.
    Bytes = 2,
    /// Time, in ticks of the registry's [`Clock`](crate::Clock).
    Ticks = 3,
    /// How often something happened.
    Events = 4,
    /// Text. A number that is given this unit gets [`Unit::None`].
    Text = 5,
    /// A frequency.
    Hertz = 6,
}

/// How a value may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variability {
    /// Never.
    Constant = 1,
    /// It only grows.
    Monotonic = 2,
    /// In any way.
    Variable = 3,
}

/// The value of an [`Entry`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A Java `long`.
    Number(i64),
    /// A string. Bytes that are not UTF-8 read as U+FFFD.
    Text(String),
}

/// A counter, variable or constant at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) name: String,
    pub(crate) unit: Unit,
    pub(crate) variability: Variability,
    pub(crate) supported: bool,
    pub(crate) value: Value,
}

impl Entry {
    pub(crate) fn new(name: &str, unit: Unit, variability: Variability, value: Value) -> Self {
        let unit = match (&value, unit) {
            (Value::Number(_), Unit::Text) => Unit::None,
            _ => unit,
        };
        let supported = name.starts_with("java.") || name.starts_with("com.sun.");
        Self { name: name.to_owned(), unit, variability, supported, value }
    }

    /// The dotted name, such as `sun.cls.time`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the value measures.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// How the value may change.
    pub fn variability(&self) -> Variability {
        self.variability
    }

    /// Whether the JVM promises to keep this entry. A plain `jstat -snap` lists only those.
    pub fn is_supported(&self) -> bool {
        self.supported
    }

    /// The value.
    pub fn value(&self) -> &Value {
        &self.value
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::None => "none",
            Self::Bytes => "bytes",
            Self::Ticks => "ticks",
            Self::Events => "events",
            Self::Text => "text",
            Self::Hertz => "hertz",
        })
    }
}
