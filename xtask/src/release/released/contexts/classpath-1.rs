use vm_classpath::{ClassPath, Jdk, SearchPath};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    FRAGMENT
    let found = found.ok_or("not found")?;
    println!("{} {} {}", found.bytes.len(), found.entry.path().display(), found.position);
    Ok(())
}
