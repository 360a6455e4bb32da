//! `invokedynamic`, for the bootstrap methods that `javac` uses.
//!
//! The JDK would link these through method handles. Here each call site gets a hidden class, made
//! with `vm-classfile`'s builder, whose static method `call` has the site's descriptor. From then
//! on the site is a plain static call.

mod concat;
mod emit;
mod lambda;
mod record;

use vm_classfile::build::ClassBuilder;
use vm_classfile::descriptor::MethodDescriptor;
use vm_classfile::pool::{DynamicRef, Pool};
use vm_classfile::{AccessFlags, Error, ErrorKind, Failure, JavaString, PoolIndex};

use crate::classes::{ClassRef, MethodRef};
use crate::vm::{Result, Unwind, Vm};

const CALL: &str = "call";
const STATIC: AccessFlags = AccessFlags::STATIC;

/// What a bootstrap method is given.
struct Bootstrap {
    host: ClassRef,
    pool: Pool<'static>,
    site: DynamicRef<'static>,
    descriptor: MethodDescriptor<'static>,
    arguments: Vec<PoolIndex>,
    /// The name of the class to build.
    class_name: JavaString,
}

impl Bootstrap {
    fn argument(&self, position: usize) -> vm_classfile::Result<PoolIndex> {
        let missing = || Error::new(ErrorKind::Linkage, "a bootstrap method lacks an argument");
        self.arguments.get(position).copied().ok_or_else(missing)
    }
}

impl Vm {
    /// The static method that a call site of `host` stands for.
    pub fn link_dynamic(
        &mut self,
        host: ClassRef,
        index: PoolIndex,
    ) -> Result<MethodRef, Failure<Unwind>> {
        let pool = host.file().pool();
        let site = pool.dynamic(index)?;
        let row = host.file().bootstrap_methods().nth(site.bootstrap_method.into());
        let row = row.expect("its format is checked");
        let (_, method) = pool.method_handle(row.method)?;
        let build = match format!("{}.{}", method.class.to_dotted(), method.name).as_str() {
            "java.lang.invoke.LambdaMetafactory.metafactory"
            | "java.lang.invoke.LambdaMetafactory.altMetafactory" => lambda::build,
            "java.lang.invoke.StringConcatFactory.makeConcatWithConstants" => concat::build,
            "java.lang.runtime.ObjectMethods.bootstrap" => record::build,
            other => {
                let what = format_args!("the bootstrap method {other}");
                return Err(Failure::Vm(self.unsupported(what)));
            }
        };
        let class_name =
            format!("{}$$Lambda${}", host.file().name(), self.classes.next_id().0).into();
        let descriptor = MethodDescriptor::parse(site.descriptor)?;
        let arguments = row.arguments.collect();
        let bootstrap = Bootstrap { host, pool, site, descriptor, arguments, class_name };

        let mut file = ClassBuilder::new(&bootstrap.class_name);
        file.flags(AccessFlags::FINAL | AccessFlags::SYNTHETIC);
        build(&bootstrap, &mut file)?;
        let class = self.define_hidden(host, &file).map_err(Failure::Vm)?;
        self.initialize(class).map_err(Failure::Vm)?;
        Ok(&class.methods()[0])
    }
}
