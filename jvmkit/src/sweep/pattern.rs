//! The patterns of `--method` and `--ignore`.

use vm_classfile::Method;

/// `[CLASS.]NAME[DESCRIPTOR]`, where `*` stands for any text. The class may use dots or slashes,
/// and `::` may follow it.
#[derive(Clone, Debug)]
pub(crate) struct MethodPattern {
    class: String,
    name: String,
    descriptor: String,
}

impl From<&str> for MethodPattern {
    fn from(text: &str) -> Self {
        let (head, descriptor) = text.find('(').map_or((text, "*"), |at| text.split_at(at));
        let (class, name) = head.rsplit_once("::").or(head.rsplit_once('.')).unwrap_or(("*", head));
        Self { class: class.replace('.', "/"), name: name.into(), descriptor: descriptor.into() }
    }
}

impl MethodPattern {
    pub(super) fn matches(&self, method: Method<'_>) -> bool {
        fits(&self.name, &method.name().to_string_lossy())
            && fits(&self.class, &method.class().name().to_string_lossy())
            && fits(&self.descriptor, &method.descriptor().to_string_lossy())
    }
}

/// A class with its nested classes, or a package with those below it. `*` stands for any text.
#[derive(Clone, Debug)]
pub(crate) struct ClassPattern(String);

impl From<&str> for ClassPattern {
    fn from(text: &str) -> Self {
        Self(text.replace('.', "/").trim_end_matches('/').into())
    }
}

impl ClassPattern {
    pub(super) fn matches(&self, class: &str) -> bool {
        let mut starts = class.match_indices(['/', '$']).map(|(at, _)| &class[..at]);
        fits(&self.0, class) || starts.any(|start| fits(&self.0, start))
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = pattern.rsplit_once('*').unwrap_or(("", pattern));
    let between = text.strip_prefix(start).and_then(|rest| rest.strip_suffix(end));
    let skip_past = |rest, part| Some(str::split_once(rest, part)?.1);
    between.and_then(|between| middle.split('*').try_fold(between, skip_past)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text() {
        for pattern in ["abcab", "*", "a*", "*b", "a*c*b", "ab*cab", "**a**"] {
            assert!(fits(pattern, "abcab"), "{pattern}");
        }
        for pattern in ["", "ab", "b*", "*a", "abc*cab", "a*c*c*"] {
            assert!(!fits(pattern, "abcab"), "{pattern}");
        }
    }

    #[test]
    fn a_class_pattern_covers_what_lies_below_it_and_no_longer_name() {
        let patterns =
            ["a.b", "a/b/", "a.b.*", "a.b.C", "*.C", "a.b.C$D", "a.b.C$", "a.bb", "b", ""];
        let matching = patterns.map(|it| ClassPattern::from(it).matches("a/b/C$D"));
        assert_eq!(matching, [true, true, true, true, true, true, false, false, false, false]);
    }

    #[test]
    fn the_class_and_the_descriptor_are_optional() {
        let parts = |text| {
            let MethodPattern { class, name, descriptor } = MethodPattern::from(text);
            [class, name, descriptor]
        };
        assert_eq!(parts("get"), ["*", "get", "*"]);
        assert_eq!(parts("java.util.*.get(I)*"), ["java/util/*", "get", "(I)*"]);
        assert_eq!(parts("a.B::<init>"), ["a/B", "<init>", "*"]);
    }
}
