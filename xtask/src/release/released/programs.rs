//! The Rust programs that a release shows to its users.

use std::fs;
use std::path::Path;

use anyhow::Result;

/// What goes around a block that is no whole program, by the block's name.
const CONTEXTS: [(&str, &str); 4] = [
    ("docs-classpath-1", include_str!("contexts/classpath-1.rs")),
    ("docs-verifying-1", include_str!("contexts/verifying-1.rs")),
    ("docs-writing-classes-1", include_str!("contexts/writing-classes-1.rs")),
    ("docs-writing-classes-2", include_str!("contexts/writing-classes-2.rs")),
];

const CLASS_PATH: &str = r#"vm_classpath::ClassPath::builder()
    .jdk(&vm_classpath::Jdk::discover().unwrap().unwrap())
    .search_path(vm_classpath::SearchPath::parse("app.jar").unwrap())
    .open().unwrap().path"#;

pub struct Program {
    /// Such as `docs-guide-3`, for the third Rust block of `docs/guide.md`.
    pub name: String,
    pub source: String,
}

/// The programs in those of `files` that are pages or examples. They are named from `tree`.
pub fn find(tree: &Path, files: &str, jdk: &Path) -> Result<Vec<Program>> {
    let mut programs = Vec::new();
    for file in files.lines() {
        let name = |file: &str| file.replace('/', "-").to_lowercase();
        if let Some(page) = file.strip_suffix(".md") {
            for (number, block) in (1..).zip(blocks(&fs::read_to_string(tree.join(file))?, "rust"))
            {
                let name = format!("{}-{number}", name(page));
                // The one path of a real machine that the docs make up.
                let block = block.replace("/opt/jdk-17", &jdk.to_string_lossy());
                programs.push(Program { source: whole_program(&name, &block), name });
            }
        } else if let Some(example) =
            file.strip_suffix(".rs").filter(|it| it.contains("/examples/"))
        {
            programs.push(Program {
                name: name(example),
                source: fs::read_to_string(tree.join(file))?,
            });
        }
    }
    Ok(programs)
}

/// The fenced blocks of a page that are in a language.
pub fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("\n```").skip(1).step_by(2);
    fenced.filter_map(move |block| Some(block.strip_prefix(language)?.split_once('\n')?.1))
}

/// As rustdoc completes a block, but with a class path that has classes on it.
fn whole_program(name: &str, block: &str) -> String {
    let empty_path = "# let path = vm_classpath::ClassPath::new();";
    let block = block.replace(empty_path, &format!("let path = {CLASS_PATH};"));
    let lines = block.lines().map(|line| line.trim_start().strip_prefix("# ").unwrap_or(line));
    let code = lines.collect::<Vec<_>>().join("\n");
    if let Some((_, context)) = CONTEXTS.iter().find(|(known, _)| *known == name) {
        context.replace("CLASS_PATH", CLASS_PATH).replace("FRAGMENT", &code)
    } else if code.contains("fn main(") {
        code
    } else if code.ends_with("(())") {
        format!("fn main() -> Result<(), impl std::fmt::Debug> {{\n{code}\n}}")
    } else {
        format!("fn main() {{\n{code}\n}}")
    }
}
