//! Checks that the crates are fit to publish.

// No check uses another.
#[cfg(feature = "api")]
pub mod api;
pub mod features;
pub mod package;
pub mod released;

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::support::{cargo, stdout_of};

/// A crate of the workspace that is published.
struct Crate {
    name: String,
    version: String,
    features: Vec<String>,
}

fn published_crates() -> Result<Vec<Crate>> {
    let metadata = stdout_of(cargo().args(["metadata", "--no-deps", "--format-version", "1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let packages = metadata["packages"].as_array().context("cargo lists no packages")?;
    let published = packages.iter().filter(|package| package["publish"].is_null());
    published
        .map(|package| {
            let features: BTreeMap<String, Value> =
                serde_json::from_value(package["features"].clone())?;
            Ok(Crate {
                name: serde_json::from_value(package["name"].clone())?,
                version: serde_json::from_value(package["version"].clone())?,
                features: features.into_keys().filter(|name| name != "default").collect(),
            })
        })
        .collect()
}
