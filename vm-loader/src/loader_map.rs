//! Which of the JDK's loaders defines which of its modules.

use hashbrown::HashMap;
use vm_classfile::instruction::Opcode;
use vm_classfile::{ClassFile, ErrorKind, JavaString, Method};

use crate::options::Role;

/// The JDK's map from its modules to its loaders.
///
/// A JDK's build writes the map into the code of one class. Reading it from there is right for any
/// release and any vendor, and runs no Java code. A VM that lets the JDK define its own modules
/// does not need it.
///
/// ```no_run
/// use vm_loader::{LoaderMap, Role};
/// # fn from_the_jdk(_: &str) -> Vec<u8> { Vec::new() }
///
/// let map = LoaderMap::parse(&from_the_jdk(LoaderMap::CLASS))?;
/// assert_eq!(map.role_of("java.sql"), Role::Platform);
/// # Ok::<(), vm_classfile::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LoaderMap(HashMap<JavaString, Role>);

impl LoaderMap {
    /// The class in `java.base` that has the map, from JDK 15 on.
    pub const CLASS: &str = "jdk/internal/module/ModuleLoaderMap$Modules";

    /// Reads the file of that class.
    pub fn parse(bytes: &[u8]) -> vm_classfile::Result<Self> {
        let file = ClassFile::parse(bytes)?;
        let (pool, mut roles, mut names) = (file.pool(), HashMap::new(), Vec::new());
        let code = file.find_method("<clinit>", "()V").and_then(Method::code);
        // Each set is its names as constants, and then a store into its field.
        for instruction in code.iter().flat_map(|code| code.instructions()) {
            let instruction = instruction?;
            match (instruction.opcode.general(), instruction.pool_index()) {
                (Opcode::Ldc, Some(index)) => names.extend(pool.string(index).ok()),
                (Opcode::Putstatic, Some(index)) => {
                    let role = match pool.member(index)?.name.as_bytes() {
                        b"bootModules" => Some(Role::Boot),
                        b"platformModules" => Some(Role::Platform),
                        _ => None,
                    };
                    roles.extend(names.drain(..).filter_map(|name| Some((name.into(), role?))));
                }
                _ => {}
            }
        }
        let map = Self(roles);
        if map.role_of("java.base") != Role::Boot {
            let error =
                vm_classfile::Error::new(ErrorKind::ClassFormat, "it has no map of modules");
            return Err(error.in_class(file.name()));
        }
        Ok(map)
    }

    /// The loader that defines a module: the system loader, unless the map names another.
    pub fn role_of(&self, module: impl AsRef<[u8]>) -> Role {
        self.0.get(module.as_ref()).copied().unwrap_or(Role::System)
    }
}
