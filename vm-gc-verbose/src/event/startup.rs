//! How the VM is set up.

/// The collector's settings. Report it first; it is repeated at the top of each rotated file.
#[derive(Clone, Debug)]
pub struct Initialized {
    pub(crate) policy: String,
    pub(crate) attributes: Vec<(String, String)>,
    pub(crate) system: Vec<(String, String)>,
    pub(crate) vm_args: Vec<String>,
}

impl Initialized {
    /// Names the collector's policy, such as `semispace`.
    pub fn new(policy: impl Into<String>) -> Self {
        let policy = policy.into();
        Self { policy, attributes: Vec::new(), system: Vec::new(), vm_args: Vec::new() }
    }

    /// The heap's initial and largest size, in bytes.
    #[must_use]
    pub fn heap_size(self, initial: u64, max: u64) -> Self {
        self.attribute("maxHeapSize", format!("{max:#x}"))
            .attribute("initialHeapSize", format!("{initial:#x}"))
    }

    /// Adds a setting of the collector, such as `gcthreads`.
    #[must_use]
    pub fn attribute(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.attributes.push((name.into(), value.to_string()));
        self
    }

    /// Adds a fact about the machine, such as `numCPUs`.
    #[must_use]
    pub fn system(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.system.push((name.into(), value.to_string()));
        self
    }

    /// Adds the VM's arguments.
    #[must_use]
    pub fn vm_args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.vm_args.extend(args.into_iter().map(Into::into));
        self
    }
}
