//! The help and the command reference keep up with the definition of the command line.

use std::collections::BTreeSet;
use std::fs;

use clap::{Arg, Command, CommandFactory};

/// Each command that can be run, with a name such as `trace format`.
fn commands() -> Vec<(String, Command)> {
    let (mut pending, mut found) = (vec![(String::new(), super::Command::command())], Vec::new());
    while let Some((name, command)) = pending.pop() {
        let named = |sub: &Command| (format!("{name} {}", sub.get_name()), sub.clone());
        pending.extend(command.get_subcommands().map(named));
        if !command.has_subcommands() {
            found.push((name.trim().to_owned(), command));
        }
    }
    found
}

fn flags(arg: &Arg) -> impl Iterator<Item = String> {
    let long = arg.get_long_and_visible_aliases().into_iter().flatten();
    long.map(|name| format!("--{name}")).chain(arg.get_short().map(|letter| format!("-{letter}")))
}

/// The flags in the first cell of each row, each alone and with each value that follows it.
fn listed<'a>(sections: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let cells =
        sections.flat_map(str::lines).filter_map(|row| row.split(" | ").next()?.strip_prefix("| "));
    let mut listed = BTreeSet::new();
    for usage in cells.flat_map(|cell| cell.split('`')).filter(|it| it.starts_with('-')) {
        let (flag, values) = usage.split_once(' ').unwrap_or((usage, ""));
        let choices = values.split(r"\|").filter(|it| it.starts_with(char::is_lowercase));
        listed.extend(choices.map(|value| format!("{flag} {value}")).chain([flag.to_owned()]));
    }
    listed
}

#[test]
fn every_command_shows_an_example() {
    for (name, command) in commands() {
        let help = command.get_after_help().or(command.get_after_long_help());
        assert!(help.is_some_and(|help| help.to_string().contains("jvmkit ")), "{name}");
    }
}

#[test]
#[cfg_attr(
    not(all(feature = "cranelift", feature = "perf", feature = "trace")),
    ignore = "the reference has the options of all features"
)]
fn the_reference_lists_exactly_the_options_of_each_command() {
    let page = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");
    let page = fs::read_to_string(page).expect("this test needs the repository's manual");
    for (name, command) in commands() {
        let is_about_it = |section: &&str| {
            section.lines().next().is_some_and(|heading| heading.contains(&format!("`{name}`")))
        };
        let mut sections = page.split("\n#").filter(is_about_it).peekable();
        assert!(sections.peek().is_some(), "no heading names `{name}`");

        let mut defined = BTreeSet::new();
        for (arg, flag) in
            command.get_arguments().flat_map(|arg| flags(arg).map(move |it| (arg, it)))
        {
            let choices = arg.get_action().takes_values().then(|| arg.get_possible_values());
            defined.extend(choices.iter().flatten().map(|it| format!("{flag} {}", it.get_name())));
            defined.insert(flag);
        }
        assert_eq!(listed(sections), defined, "{name}");
    }
}
