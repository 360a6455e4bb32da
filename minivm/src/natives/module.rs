//! `Module`.

use vm_classfile::module::{Audience, Declaration, Kind, ModuleId};

use super::class_loader::internal_name;
use crate::model::{Field, Loader, registry};
use crate::state::{Handle, Result, Thread};

static NAME: Field = Field::new("name");

fn loader_of(thread: &Thread, module: Handle) -> Loader {
    static LOADER: Field = Field::new("loader");
    thread.loader_of(thread.field(module, &LOADER))
}

fn id_of(thread: &mut Thread, module: Handle) -> Result<ModuleId> {
    let loader = loader_of(thread, module);
    let Some(name) = thread.field(module, &NAME) else { return Ok(loader.unnamed_module()) };
    registry()
        .find_module(loader, name.java_string())
        .ok_or_else(|| thread.throw_illegal_argument("module is invalid"))
}

pub fn define(
    thread: &mut Thread,
    module: Handle,
    is_open: bool,
    version: Option<Handle>,
    packages: Option<Handle>,
) -> Result<()> {
    let Some(name) = thread.field(module, &NAME) else {
        return Err(thread.throw_illegal_argument("Module name cannot be null"));
    };
    let mut declaration = Declaration::new(name.java_string());
    declaration.kind = if is_open { Kind::Open } else { Kind::Normal };
    declaration.version = version.map(Handle::java_string);
    declaration.packages =
        packages.iter().flat_map(|&it| thread.elements(it)).flatten().map(internal_name).collect();
    let loader = loader_of(thread, module);
    let id = registry()
        .define_module(loader, &declaration)
        .map_err(|error| registry().throw(thread, &error))?;
    thread.set_module_object(loader, id, module);
    Ok(())
}

pub fn set_boot_unnamed(thread: &mut Thread, module: Handle) -> Result<()> {
    let boot = registry().boot();
    boot.set_unnamed_module_hash(thread.identity_hash(thread.object(module)) as u32);
    thread.set_module_object(boot, boot.unnamed_module(), module);
    Ok(())
}

/// Null stands for all unnamed modules.
pub fn add_read(thread: &mut Thread, reader: Handle, read: Option<Handle>) -> Result<()> {
    let read = read
        .map(|it| id_of(thread, it))
        .transpose()?
        .map_or(Audience::AllUnnamed, Audience::Module);
    id_of(thread, reader).map(|reader| registry().add_read(reader, read))
}

fn export(thread: &mut Thread, owner: Handle, package: Handle, to: Audience) -> Result<()> {
    let owner = id_of(thread, owner)?;
    registry()
        .add_export(owner, internal_name(package), to)
        .map_err(|error| registry().throw(thread, &error))
}

pub fn export_to(thread: &mut Thread, owner: Handle, package: Handle, user: Handle) -> Result<()> {
    let user = id_of(thread, user)?;
    export(thread, owner, package, Audience::Module(user))
}

pub fn export_to_all(thread: &mut Thread, owner: Handle, package: Handle) -> Result<()> {
    export(thread, owner, package, Audience::Everyone)
}

pub fn export_to_unnamed(thread: &mut Thread, owner: Handle, package: Handle) -> Result<()> {
    export(thread, owner, package, Audience::AllUnnamed)
}
