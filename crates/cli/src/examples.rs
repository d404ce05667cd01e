//! Tests the examples in `--help`.

use clap::{CommandFactory, Parser};

use crate::Command;

/// The arguments of each `intent` in the help's examples, which may be shell pipelines.
fn examples(help: &str) -> Vec<Vec<&str>> {
    let lines = help.lines().skip_while(|line| !line.starts_with("Example"));
    let commands = lines.flat_map(|line| line.split(['|', '<', '>'])).map(str::trim);
    let ours = commands.filter(|command| command.starts_with("intent "));
    ours.map(|command| command.split_whitespace().collect()).collect()
}

fn check_with_subcommands(command: &clap::Command, path: &[&str]) {
    let path = [path, &[command.get_name()]].concat();
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let examples = examples(&help);
    assert!(examples.iter().any(|example| example.starts_with(&path)), "{path:?} has no example");
    for example in examples {
        if let Err(error) = Command::try_parse_from(&example) {
            panic!("{example:?}: {error}");
        }
    }
    command.get_subcommands().for_each(|subcommand| check_with_subcommands(subcommand, &path));
}

#[test]
fn every_command_has_an_example_that_parses() {
    check_with_subcommands(&Command::command(), &[]);
}
