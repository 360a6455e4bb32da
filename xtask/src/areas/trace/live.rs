//! What the engine does in a real process, read back by our reader and by OpenJ9's.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context as _, Result, ensure};
use vm_trace::Value;
use vm_trace::format::{Record, Trace};

use super::client::Client;
use super::samples::format_as_openj9;
use super::text::{same_text, with_sorted_threads};
use crate::support::{Jdk, stdout_of};

pub fn selectors(client: &Client, shared: &Path) -> Result<String> {
    let cases = fs::read_to_string(shared.join("expected/selectors.tsv"))?;
    ensure!(!cases.is_empty(), "there are no cases");
    for case in cases.lines() {
        let (options, expected) = case.split_once('\t').context("a case without a tab")?;
        let output = client.command("select", options).output()?;
        let ours = match output.status.code() {
            Some(1) => "error".to_owned(),
            _ => {
                // A crash prints nothing, which is also the answer to `none`.
                ensure!(output.status.success(), "{options}: ended with {}", output.status);
                let bits = String::from_utf8(output.stdout)?;
                describe(&bits.lines().map(str::parse).collect::<Result<Vec<_>, _>>()?)
            }
        };
        same_text(options, &ours, expected)?;
    }
    Ok(format!("{} cases", cases.lines().count()))
}

/// `1:3-5,9 2:0`: the ids that have each bit.
fn describe(destinations: &[u8]) -> String {
    let mut bits = Vec::new();
    for bit in (0..8).map(|shift| 1u8 << shift) {
        let ids: Vec<_> =
            (0..destinations.len()).filter(|&id| destinations[id] & bit != 0).collect();
        let ranges = ids.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        });
        if !ids.is_empty() {
            bits.push(format!("{bit}:{}", ranges.collect::<Vec<_>>().join(",")));
        }
    }
    if bits.is_empty() { "-".to_owned() } else { bits.join(" ") }
}

/// Calls `look` with the tracepoints' records in a file. Returns the loss that the file tells of.
fn read(
    client: &Client,
    file: &str,
    look: impl FnOnce(&[Record<'_>]) -> Result<()>,
) -> Result<u64> {
    let mut trace = Trace::open([client.directory.join(file)])?;
    let mut reader = trace.records(&client.catalog);
    let mut records = reader.by_ref().collect::<Result<Vec<_>, _>>()?;
    let lost = records.iter().filter_map(Record::lost_records).sum();
    ensure!(reader.warnings().len() == usize::from(lost > 0), "{:?}", reader.warnings());
    records.retain(|record| record.component() != "dg");
    look(&records)?;
    Ok(lost)
}

pub fn every_tracepoint(client: &Client) -> Result<String> {
    stdout_of(&mut client.command("all", "maximal=all,nofatalassert,output=all.trc"))?;
    read(client, "all.trc", |records| {
        ensure!(
            records.len() == client.calls.len(),
            "{} of {} records",
            records.len(),
            client.calls.len()
        );
        for (record, call) in records.iter().zip(&client.calls) {
            let values: Vec<_> = record.values().map(|value| format!("{value:?}")).collect();
            let has_values = match &call.values {
                Some(expected) => values == *expected,
                None => {
                    record.message().starts_with("** ASSERTION FAILED ** at main.rs:")
                        && values.len() == 3
                }
            };
            let is_call = (record.component(), record.id()) == (&call.component, call.id);
            ensure!(is_call && has_values, "{}.{}: {}", call.component, call.id, record.message());
        }
        Ok(())
    })?;
    let own = client.calls.iter().filter(|call| call.component == "j9jcl").count();
    Ok(format!(
        "{own} of j9jcl and {} of its submodules, with their arguments",
        client.calls.len() - own
    ))
}

pub fn threads_and_time(client: &Client) -> Result<String> {
    stdout_of(&mut client.command("threads", "maximal=all,buffers=1000,output=threads.trc"))?;
    let mut errors = Vec::new();
    read(client, "threads.trc", |records| {
        for name in ["one", "two", "three"] {
            let own = records.iter().filter(|record| record.thread_name() == name);
            let lengths = own.filter_map(|record| match record.values().next() {
                Some(Value::Text(text)) => Some(text.len()),
                _ => None,
            });
            ensure!(lengths.eq(0..3000), "the strings of thread {name} differ");
        }
        for record in records {
            if let Some(Value::Signed(millis)) = record.values().next() {
                let ours = record.time().duration_since(SystemTime::UNIX_EPOCH)?.as_millis();
                errors.push((ours as i64).abs_diff(millis));
            }
        }
        Ok(())
    })?;
    // A thread may lose its CPU between the two readings, but not most of the time.
    errors.sort();
    ensure!(
        errors.len() == 75 && errors[65] <= 2,
        "milliseconds off the system's clock: {errors:?}"
    );
    Ok("9000 strings of every length; 75 times agree with the system's clock".to_owned())
}

pub fn full_disk(client: &Client) -> Result<String> {
    let mut limited = Command::new("sh");
    limited.current_dir(&client.directory).args([
        "-c",
        "trap '' XFSZ; ulimit -f 100; exec \"$@\"",
        "sh",
    ]);
    limited.arg(&client.program).args(["flood", "maximal=all,output=full.trc"]);
    let counted: u64 = stdout_of(&mut limited)?.trim().parse()?;
    let mut kept = 0;
    let shown = read(client, "full.trc", |records| {
        kept = records.len() as u64;
        Ok(())
    })?;
    let summary = format!("{kept} records kept, {counted} counted as lost, {shown} shown as lost");
    ensure!(kept > 0 && counted > 0 && shown == counted && kept + counted == 20_000, summary);
    Ok(summary)
}

pub fn abort(client: &Client) -> Result<&'static str> {
    let status = client.command("abort", "maximal=all,output=abort.trc").output()?.status;
    ensure!(status.code().is_none(), "the process was not aborted: {status}");
    read(client, "abort.trc", |records| {
        ensure!(records.len() == 1000, "{} of 1000 records", records.len());
        Ok(())
    })?;
    Ok("all 1000 records are in the file")
}

/// Runs on the files that the other checks left.
pub fn trace_format(client: &Client, jdk: &Jdk, class_path: &str, jvmkit: &Path) -> Result<String> {
    let catalog = client.directory.join("TraceFormat.dat");
    let mut lines = 0;
    let names = ["all", "snap", "threads", "full"];
    for name in names {
        let [trace, text] = ["trc", "txt"].map(|it| client.directory.join(format!("{name}.{it}")));
        let mut java = jdk.tool("java");
        java.args(["-cp", class_path, "com.ibm.jvm.traceformat.TraceFormat"]).args([&trace, &text]);
        let verdict = stdout_of(java.arg(format!("-datfile={}", catalog.display())))?;
        ensure!(verdict.contains(" 0 warnings and 0 errors"), "{name}: {verdict:.1000}");
        let theirs = with_sorted_threads(&fs::read_to_string(text)?);
        same_text(name, &format_as_openj9(jvmkit, &trace, &catalog, None)?, &theirs)?;
        lines += theirs.lines().count();
    }
    Ok(format!("{} files of ours, {lines} lines, the same text as ours", names.len()))
}
