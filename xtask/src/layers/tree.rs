//! A crate's modules, read from its files, without the code of its tests.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use syn::{Attribute, Expr, Item, ItemMod, Lit, Meta};

use super::scan::{Scan, is_for_tests};

/// A place in [`Tree::modules`]. Of two siblings, the one declared first has the lower.
pub type ModuleId = usize;
pub const ROOT: ModuleId = 0;

pub struct Module {
    pub name: String,
    pub parent: Option<ModuleId>,
    /// The module whose file this is: itself, unless it is written inline.
    pub owner: ModuleId,
    pub file: PathBuf,
    pub scan: Scan,
}

pub struct Tree {
    pub modules: Vec<Module>,
}

impl Tree {
    /// Reads the library in a crate's directory, or else its binary.
    pub fn read(directory: &Path) -> Result<Self> {
        let source = directory.join("src");
        let root =
            ["lib.rs", "main.rs"].map(|it| source.join(it)).into_iter().find(|it| it.exists());
        let root = root.with_context(|| format!("{}: no such crate", directory.display()))?;
        let mut tree = Self { modules: Vec::new() };
        tree.add_file("crate".into(), None, &root, &source)?;
        Ok(tree)
    }

    /// `below` is the directory of the module's children.
    fn add_file(
        &mut self,
        name: String,
        parent: Option<ModuleId>,
        file: &Path,
        below: &Path,
    ) -> Result<()> {
        let text = fs::read_to_string(file).with_context(|| file.display().to_string())?;
        let syntax = syn::parse_file(&text).with_context(|| file.display().to_string())?;
        if is_for_tests(&syntax.attrs) {
            return Ok(());
        }
        let (owner, scan) = (self.modules.len(), Scan::of(&syntax.items));
        self.add(Module { name, parent, owner, file: file.to_owned(), scan }, &syntax.items, below)
    }

    fn add(&mut self, module: Module, items: &[Item], below: &Path) -> Result<()> {
        let id = self.modules.len();
        self.modules.push(module);
        items.iter().try_for_each(|item| match item {
            Item::Mod(child) if !is_for_tests(&child.attrs) => self.add_child(id, child, below),
            _ => Ok(()),
        })
    }

    fn add_child(&mut self, parent: ModuleId, child: &ItemMod, beside: &Path) -> Result<()> {
        let name = child.ident.to_string();
        let below = beside.join(name.trim_start_matches("r#"));
        let Module { owner, file, .. } = &self.modules[parent];
        if let Some((_, items)) = &child.content {
            let (owner, file, scan) = (*owner, file.clone(), Scan::of(items));
            self.add(Module { name, parent: Some(parent), owner, file, scan }, items, &below)
        } else if let Some(path) = path_attribute(&child.attrs) {
            let file = file.with_file_name(path);
            self.add_file(name, Some(parent), &file, &file.with_file_name(""))
        } else {
            let file = Some(below.with_extension("rs")).filter(|it| it.exists());
            self.add_file(name, Some(parent), &file.unwrap_or(below.join("mod.rs")), &below)
        }
    }

    /// There may be several of one name, each under a `cfg`.
    pub fn children(&self, parent: ModuleId, name: &str) -> Vec<ModuleId> {
        let is_it = |module: &Module| module.parent == Some(parent) && module.name == name;
        (0..self.modules.len()).filter(|&id| is_it(&self.modules[id])).collect()
    }

    /// The way from the root down to a module.
    pub fn ancestry(&self, id: ModuleId) -> Vec<ModuleId> {
        let mut way: Vec<_> =
            std::iter::successors(Some(id), |&id| self.modules[id].parent).collect();
        way.reverse();
        way
    }

    /// Such as `jar::read`.
    pub fn full_name(&self, id: ModuleId) -> String {
        let way = self.ancestry(id).into_iter().skip(usize::from(id != ROOT));
        way.map(|id| &*self.modules[id].name).collect::<Vec<_>>().join("::")
    }
}

fn path_attribute(attributes: &[Attribute]) -> Option<String> {
    attributes.iter().find_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
            _ => None,
        },
        _ => None,
    })
}
