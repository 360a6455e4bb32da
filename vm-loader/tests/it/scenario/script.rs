//! Reads a file of scenarios.

pub type Words = Vec<&'static str>;

#[derive(Clone, Default)]
pub struct Scenario {
    pub title: &'static str,
    pub classes: Vec<Source>,
    pub steps: Vec<Step>,
}

/// A `class` line, and those of its members.
#[derive(Clone)]
pub struct Source {
    pub header: Words,
    pub members: Vec<Words>,
}

#[derive(Clone)]
pub struct Step {
    pub words: Words,
    outcome: &'static str,
    outcome_on_25: Option<&'static str>,
}

impl Step {
    pub fn expected(&self, release: u16) -> &'static str {
        self.outcome_on_25.filter(|_| release == 25).unwrap_or(self.outcome)
    }
}

pub fn parse(text: &'static str) -> Vec<Scenario> {
    let mut all = Vec::<Scenario>::new();
    for line in
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let (first, rest) = line.split_once(' ').unwrap();
        if first == "scenario" {
            all.push(Scenario { title: rest, ..Scenario::default() });
            continue;
        }
        let (scenario, words) = (all.last_mut().unwrap(), line.split_whitespace().collect());
        match first {
            "class" | "interface" => {
                scenario.classes.push(Source { header: words, members: Vec::new() })
            }
            "field" | "method" => scenario.classes.last_mut().unwrap().members.push(words),
            "=>" => scenario.steps.last_mut().unwrap().outcome = rest,
            "25=>" => scenario.steps.last_mut().unwrap().outcome_on_25 = Some(rest),
            _ => scenario.steps.push(Step { words, outcome: "ok", outcome_on_25: None }),
        }
    }
    all
}

/// A `*` at the end of a racer's outcome stands for any text.
pub fn matches(expected: &str, found: &str) -> bool {
    let fits = |(expected, found): (&str, &str)| match expected.strip_suffix('*') {
        Some(start) => found.starts_with(start),
        None => expected == found,
    };
    let [expected, found] = [expected, found].map(|it| Vec::from_iter(it.split(" || ")));
    expected.len() == found.len() && expected.into_iter().zip(found).all(fits)
}
