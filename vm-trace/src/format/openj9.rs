//! The summary that OpenJ9's `TraceFormat` prints, and its way of showing values.

use encoding_rs::{UTF_16BE, UTF_16LE};

use super::record::{Record, clock_time};
use super::trace::Trace;
use crate::Value;
use crate::catalog::Catalog;
use crate::template::{ArgType, Decoder, Piece, Spec, announces_hex, pad, pieces};
use crate::text::escape_controls;

const FAMILIES: &str = "Unknown,x86,S390,Power,IA64,S390X,AMD64,RISCV,AArch64";
const SUBTYPES: &str = "i486,i586,Pentium II,Pentium III,Merced,McKinley,PowerRS,PowerPC,\
                        GigaProcessor,ESA,Pentium IV,T-Rex,Opteron,RV64G,Armv8-A";
const CLOCKS: &str = "Sequence Counter,Special,RDTSC Timer,AIX Timer,MFSPR Timer,MFTB Timer,\
                      STCK Timer,J9 timer";

pub(super) fn summary(trace: &Trace, escape: bool) -> String {
    let header = &trace.files[0].header;
    let (processor, pointer_size) = (header.processor, header.wire.pointer_size);
    let digits = 2 * pointer_size;
    let name =
        |names: &'static str, index: u32| names.split(',').nth(index as usize).unwrap_or("Unknown");
    let line = |indent: usize, text: &String| {
        let text = if escape { escape_controls(text) } else { text.into() };
        format!("{:indent$}{text}\n", "")
    };
    let mut threads = String::new();
    for thread in &trace.threads {
        threads += &format!("        0x{:0digits$x}", thread.id);
        let mut indent = 2;
        if thread.names.len() > 1 {
            threads += "  (id reused)\n";
            indent = 12 + digits;
        }
        threads.extend(thread.names.iter().map(|name| line(indent, name)));
    }
    format!(
        "                Trace Summary

Service level:
{version}
JVM startup options:
{vm_options}Processor information:
        Arch family:         {family}
        Processor Sub-type:  {subtype}
        Num Processors:      {cpus}
        Big Endian:          {big_endian}
        Word size:           {word_bits}
        Using Trace Counter: {clock}

Trace activation information::
{trace_options}
Trace file header:
        JVM start time: {start}
        Generations:    {generations}
        Pointer size:   {pointer_size}

Active threads
{threads}

                Trace Formatted Data\x20

Time (UTC)          {thread_id:width$} Tracepoint ID       Type        Tracepoint Data
",
        version = line(8, &header.version),
        vm_options = header.vm_options.iter().map(|it| line(0, it)).collect::<String>(),
        family = name(FAMILIES, processor.family),
        subtype = name(SUBTYPES, processor.subtype),
        cpus = processor.cpus,
        big_endian = processor.big_endian != 0,
        word_bits = processor.word_bits,
        clock = name(CLOCKS, processor.clock),
        trace_options = header.trace_options.iter().map(|it| line(8, it)).collect::<String>(),
        start = clock_time(trace.runs[0].start_nanos()),
        generations = header.generations,
        thread_id = "Thread ID",
        width = digits + 2,
    )
}

/// The label and the text of a record that the catalogue lacks.
pub(super) fn unknown(record: &Record<'_>, catalog: &Catalog) -> (&'static str, String) {
    match record.args().rest {
        _ if catalog.get(record.component(), 0).is_some() => {
            ("ERROR", "This tracepoint's format string was not available in dat file.".to_owned())
        }
        [] => ("AppTrace", "trace point not present in dat file".to_owned()),
        bytes => ("AppTrace", format!("raw parameter data [{}]", counted_text(bytes))),
    }
}

pub(super) fn expand(template: &str, mut args: Decoder<'_>) -> String {
    let mut out = String::new();
    let mut absent = args.rest.is_empty().then_some("???");
    let mut literal = "";
    for piece in pieces(template) {
        let wants_prefix = !announces_hex(std::mem::take(&mut literal));
        match piece {
            Piece::Literal(text) => {
                literal = text;
                out += text;
            }
            Piece::Stray(_) => {}
            Piece::Spec(spec) => {
                if spec.arg == ArgType::Pointer && wants_prefix {
                    out += "0x";
                }
                // TraceFormat reads a short as 8 bytes.
                let arg = match spec.arg {
                    ArgType::I16 | ArgType::U16 => ArgType::I64,
                    arg => arg,
                };
                match absent.is_none().then(|| args.value(arg)).flatten() {
                    Some(value) => show(&mut out, &spec, value, wants_prefix),
                    None => out += absent.get_or_insert("<missing in trace>"),
                }
            }
        }
    }
    out
}

fn show(out: &mut String, spec: &Spec<'_>, value: Value<'_>, wants_prefix: bool) {
    match value {
        Value::Signed(number) => integer(out, spec, number, wants_prefix),
        Value::Unsigned(number) => integer(out, spec, number as i64, wants_prefix),
        Value::Pointer(address) => *out += &format!("{address:x}"),
        Value::Double(number) => pad(out, &java_double(number), spec.width, ' ', spec.has('-')),
        // A Java byte is signed.
        Value::Char(byte) => out.extend(char::from_u32(u32::from(byte as i8 as u16))),
        Value::Text(bytes) if spec.arg == ArgType::CountedText => *out += &counted_text(bytes),
        Value::Text(bytes) => {
            let ascii = |&byte: &u8| {
                if byte.is_ascii() { char::from(byte) } else { char::REPLACEMENT_CHARACTER }
            };
            out.extend(bytes.iter().map(ascii));
        }
    }
}

/// Every 64-bit number is signed, and all padding goes before the prefix and the sign.
fn integer(out: &mut String, spec: &Spec<'_>, number: i64, wants_prefix: bool) {
    let (sign, size) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
    let digits = match spec.conversion {
        'x' | 'X' if wants_prefix => format!("0x{sign}{size:x}"),
        'x' | 'X' => format!("{sign}{size:x}"),
        'o' => format!("{sign}{size:o}"),
        _ => number.to_string(),
    };
    let mut precise = String::new();
    pad(&mut precise, &digits, spec.precision.unwrap_or(0), '0', false);
    let filler = if spec.has('0') && !spec.has('-') { '0' } else { ' ' };
    pad(out, &precise, spec.width, filler, spec.has('-'));
}

/// UTF-8, unless zeros make `TraceFormat` take it for UTF-16.
fn counted_text(bytes: &[u8]) -> String {
    let zeros = || (0..bytes.len().saturating_sub(1)).filter(|&index| bytes[index] == 0);
    if !bytes.len().is_multiple_of(2) || zeros().next().is_none() {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let is_little_endian = zeros().any(|index| index % 2 == 1);
    let encoding = if is_little_endian { UTF_16LE } else { UTF_16BE };
    encoding.decode_without_bom_handling(bytes).0.into_owned()
}

/// Java's `Double.toString`.
fn java_double(number: f64) -> String {
    if number.is_infinite() {
        return if number < 0.0 { "-Infinity" } else { "Infinity" }.to_owned();
    }
    if number.is_nan() || number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return format!("{number:?}");
    }
    let text = format!("{number:E}");
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}
