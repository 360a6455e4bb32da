//! The first section of a manifest, as a launcher wants it.

/// The main attributes of a jar's manifest, from [`Jar::main_attributes`](crate::Jar::main_attributes).
///
/// ```
/// use vm_classpath::{Jar, Options};
///
/// # let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
/// # zip.start_file("META-INF/MANIFEST.MF", zip::write::SimpleFileOptions::default())?;
/// # std::io::Write::write_all(&mut zip, b"Main-Class: app.Main\nAdd-Opens: java.base/java.io\n")?;
/// # let bytes = zip.finish()?.into_inner().into();
/// // Main-Class: app.Main
/// // Add-Opens: java.base/java.io
/// let attributes = Jar::from_bytes("app.jar", bytes, &Options::new())?.main_attributes()?;
/// assert_eq!(attributes.main_class(), Some("app.Main"));
/// assert!(attributes.add_opens().eq([("java.base", "java.io")]));
/// assert_eq!(attributes.get("Implementation-Version"), None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MainAttributes(Vec<(String, String)>);

impl MainAttributes {
    pub(super) fn push(&mut self, name: &[u8], value: &[u8]) {
        self.0.push((String::from_utf8_lossy(name).into(), String::from_utf8_lossy(value).into()));
    }

    /// The value of an attribute, with its continuation lines joined. The case of the name does
    /// not matter, and of two attributes with one name the last counts.
    pub fn get(&self, name: &str) -> Option<&str> {
        Some(&self.0.iter().rfind(|it| it.0.eq_ignore_ascii_case(name))?.1)
    }

    /// `Main-Class`, which `java -jar` runs. The launcher takes both dots and slashes in it.
    pub fn main_class(&self) -> Option<&str> {
        self.get("Main-Class").map(trim)
    }

    /// `Launcher-Agent-Class`, whose `agentmain` runs before the main class.
    pub fn launcher_agent_class(&self) -> Option<&str> {
        self.get("Launcher-Agent-Class").map(trim)
    }

    /// `Add-Exports`: each module and package, with dots, to export to all unnamed modules.
    /// Malformed pairs are left out. `java` also passes over those that its modules do not have.
    pub fn add_exports(&self) -> impl Iterator<Item = (&str, &str)> {
        self.packages("Add-Exports")
    }

    /// `Add-Opens`, in the same way.
    pub fn add_opens(&self) -> impl Iterator<Item = (&str, &str)> {
        self.packages("Add-Opens")
    }

    fn packages(&self, name: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let words = self.get(name).unwrap_or_default().split(' ');
        let pairs = words.filter_map(|word| trim(word).trim_end_matches('/').split_once('/'));
        pairs.filter(|(module, package)| !module.is_empty() && !package.contains('/'))
    }
}

/// As `String.trim` does.
fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}
