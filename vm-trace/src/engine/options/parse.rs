//! From the text of options to their settings.

use std::path::Path;

use super::selector::Selector;
use super::setting::{OutputFile, Parsed, Setting, Startup, TriggerSpec};
use super::syntax::{blame, invalid, number, scaled, split, unbrace};
use crate::engine::component::to;
use crate::error::Position;
use crate::layout::MAX_PAGE_SIZE;
use crate::{Error, ErrorKind, text};

pub(in crate::engine) const HELP: &str = include_str!("help.txt");
const MIN_PAGE_SIZE: usize = 1000;
const MAX_GENERATIONS: u32 = 36;

pub(in crate::engine) fn parse(options: &str) -> Result<Vec<Parsed>, Error> {
    let mut parsed = Vec::new();
    for option in split_options(&text::decoded(options))? {
        match name_and_value(option) {
            (name, file) if name == "properties" => {
                let file = file.map_or("IBMTRACE.properties", unbrace);
                read_properties(Path::new(file), &mut parsed)?;
            }
            _ => parsed.push(parse_option(option)?),
        }
    }
    Ok(parsed)
}

fn split_options(options: &str) -> Result<Vec<&str>, Error> {
    let options = options.trim();
    let options = options.strip_prefix("-Xtrace:").unwrap_or(options);
    split(options).map_err(|error| blame(options, error))
}

fn read_properties(path: &Path, parsed: &mut Vec<Parsed>) -> Result<(), Error> {
    for (line, text) in text::lines(&text::read(path, ErrorKind::InvalidOption)?) {
        let text = text.trim();
        if !text.starts_with("//") {
            let place = |error: Error| error.in_file(path).at(Position { line, column: 1 });
            for option in split_options(text).map_err(place)? {
                parsed.push(parse_option(option).map_err(place)?);
            }
        }
    }
    Ok(())
}

fn name_and_value(option: &str) -> (String, Option<&str>) {
    match option.split_once('=') {
        Some((name, value)) => (name.trim().to_ascii_lowercase(), Some(value.trim())),
        None => (option.to_ascii_lowercase(), None),
    }
}

fn parse_option(option: &str) -> Result<Parsed, Error> {
    let (name, value) = name_and_value(option);
    let setting = parse_setting(&name, value).map_err(|error| blame(option, error))?;
    Ok(Parsed { text: option.to_owned(), setting })
}

fn parse_setting(name: &str, given: Option<&str>) -> Result<Setting, Error> {
    let value = || given.filter(|it| !it.is_empty()).ok_or_else(|| invalid("it needs a value"));
    let flag =
        |setting| if given.is_none() { Ok(setting) } else { Err(invalid("it takes no value")) };
    let select = |destination, indent| {
        let (negated, selectors) = Selector::parse_list(value()?)?;
        Ok(Setting::Select {
            destination,
            on: !negated && destination != to::ALL,
            selectors,
            indent,
        })
    };
    match name {
        "minimal" => select(to::MINIMAL, None),
        "maximal" => select(to::MAXIMAL, None),
        "count" => select(to::COUNT, None),
        "print" => select(to::PRINT, Some(false)),
        "iprint" => select(to::PRINT, Some(true)),
        "platform" => select(to::PLATFORM, None),
        "exception" => select(to::EXCEPTION, None),
        "external" => select(to::EXTERNAL, None),
        "none" if given.is_none() => Ok(Setting::Reset),
        "none" => select(to::ALL, None),
        "trigger" => parse_triggers(value()?).map(Setting::Triggers),
        "buffers" => parse_buffers(value()?).map(Setting::Startup),
        // What is left of `buffers=8k,nodynamic` without braces.
        "dynamic" | "nodynamic" => flag(Setting::Startup(parse_buffers(name)?)),
        "output" => Ok(Setting::Startup(Startup::Output(parse_output(value()?)?))),
        "exception.output" => {
            Ok(Setting::Startup(Startup::ExceptionOutput(parse_output(value()?)?)))
        }
        "suspend" | "resume" => flag(Setting::Suspended(name == "suspend")),
        "sleeptime" => parse_millis(value()?).map(Setting::SleepMillis),
        "resumecount" => number(value()?).map(Setting::ResumeCount),
        "suspendcount" => number(value()?).map(Setting::SuspendCount),
        "fatalassert" | "nofatalassert" => flag(Setting::FatalAssertions(name == "fatalassert")),
        "what" => flag(Setting::What),
        "help" => flag(Setting::Help),
        "properties" => Err(invalid("one properties file cannot name another")),
        "methods" | "stackdepth" => Err(invalid("this engine does not trace Java methods")),
        _ => Err(invalid("no such option; `help` lists them, and a list needs {braces}")),
    }
}

fn parse_triggers(clauses: &str) -> Result<Vec<TriggerSpec>, Error> {
    let form = || invalid("expected `tpnid{ids,action[,delay[,matches]]}` or `group{name,...}`");
    let mut triggers = Vec::new();
    for clause in split(unbrace(clauses))? {
        let (kind, fields) = clause.split_at(clause.find('{').ok_or_else(form)?);
        let fields: Vec<_> = unbrace(fields).split(',').map(str::trim).collect();
        let [what, action, counts @ ..] = &fields[..] else { return Err(form()) };
        let selectors = match kind.to_ascii_lowercase().as_str() {
            "method" => return Err(invalid("this engine does not trace Java methods")),
            "tpnid" if counts.len() <= 2 => Selector::parse_list(what)?.1,
            "group" if counts.len() <= 2 => vec![Selector::group_in_all(what)?],
            _ => return Err(form()),
        };
        let count =
            |index: usize| counts.get(index).filter(|it| !it.is_empty()).map(|it| number(it));
        let (delay, matches) = (count(0).unwrap_or(Ok(0))?, count(1).unwrap_or(Ok(u64::MAX))?);
        let action = action.to_ascii_lowercase();
        let spec = |selector| TriggerSpec { selector, action: action.clone(), delay, matches };
        triggers.extend(selectors.into_iter().map(spec));
    }
    Ok(triggers)
}

fn parse_buffers(value: &str) -> Result<Startup, Error> {
    let (mut size, mut dynamic) = (None, None);
    for word in split(unbrace(value))? {
        match word.to_ascii_lowercase().as_str() {
            "dynamic" => dynamic = Some(true),
            "nodynamic" => dynamic = Some(false),
            _ => size = Some(usize::try_from(parse_size(word)?).unwrap_or(usize::MAX)),
        }
    }
    if size.is_some_and(|size| !(MIN_PAGE_SIZE..=MAX_PAGE_SIZE).contains(&size)) {
        let most = MAX_PAGE_SIZE >> 20;
        return Err(invalid(format!("a buffer has from {MIN_PAGE_SIZE} bytes to {most}m")));
    }
    Ok(Startup::Buffers { size, dynamic })
}

fn parse_output(value: &str) -> Result<OutputFile, Error> {
    let mut fields = unbrace(value).split(',').map(str::trim);
    let name = fields.next().unwrap_or_default().to_owned();
    let size = fields.next().map(parse_size).transpose()?.filter(|&size| size > 0);
    let generations = fields.next().map_or(Ok(1), number)?;
    if name.is_empty() || fields.next().is_some() {
        return Err(invalid("expected `{file[,size[,generations]]}`"));
    }
    if !(1..=MAX_GENERATIONS).contains(&generations) {
        return Err(invalid(format!("there can be 1 to {MAX_GENERATIONS} generations")));
    }
    if generations > 1 && !name.contains('#') {
        return Err(invalid("with generations, the file's name needs a `#` for their number"));
    }
    Ok(OutputFile { name, size, generations })
}

fn parse_size(text: &str) -> Result<u64, Error> {
    scaled(text, &[("k", 1 << 10), ("m", 1 << 20), ("g", 1 << 30)])
}

fn parse_millis(text: &str) -> Result<u64, Error> {
    scaled(text, &[("ms", 1), ("s", 1000)])
}
