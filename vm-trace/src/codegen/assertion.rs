//! From an assertion's C expression to Rust.
//!
//! Comparisons, arithmetic and logic over the parameters mean the same in both languages, and so
//! does a comparison of a parameter with `NULL` once it is spelled differently. Any other
//! expression speaks of C's structures or functions, so its macro takes the verdict as a `bool`.

pub(super) struct Assertion {
    pub arity: usize,
    /// A `bool` expression over `$p1`, `$p2` and so on, which evaluates each of them once.
    pub holds: String,
    /// A `&str` expression: the condition, with the caller's own words for the parameters.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Parameter(usize),
    Null,
    /// Something that is written alike in Rust.
    Common(&'a str),
}

/// Longest first. Bitwise operators are left out because they bind differently in C.
const OPERATORS: [&str; 16] =
    ["==", "!=", "<=", ">=", "&&", "||", "<", ">", "!", "+", "-", "*", "/", "%", "(", ")"];

impl Assertion {
    pub fn translate(condition: &str) -> Self {
        Self::from_c(condition).unwrap_or_else(|| Self {
            arity: 1,
            holds: "$p1".to_owned(),
            text: "stringify!($p1)".to_owned(),
        })
    }

    fn from_c(condition: &str) -> Option<Self> {
        use Token::{Common, Null, Parameter};
        let (tokens, text) = tokenize(condition)?;
        let parameter = |token: &Token| if let Parameter(n) = token { *n } else { 0 };
        let arity = tokens.iter().map(parameter).max()?;

        let mut rust = Vec::new();
        let mut rest = without_outer_parentheses(&tokens);
        if let [Common(number)] = rest
            && let Ok(number) = number.parse::<u64>()
        {
            return Some(Self { arity, holds: (number != 0).to_string(), text });
        }
        while !rest.is_empty() {
            let (word, length) = match rest {
                [Parameter(n), Common(operator @ ("==" | "!=")), Null, ..]
                | [Null, Common(operator @ ("==" | "!=")), Parameter(n), ..] => {
                    (format!("::vm_trace::Address::address(p{n}) {operator} 0"), 3)
                }
                [Parameter(n), ..] => (format!("*p{n}"), 1),
                [Common(word), ..] => ((*word).to_owned(), 1),
                _ => return None,
            };
            rust.push(word);
            rest = &rest[length..];
        }

        let mut holds = rust.join(" ");
        if arity > 0 {
            let unused = |n| if tokens.contains(&Parameter(n)) { "" } else { "_" };
            let names: String = (1..=arity).map(|n| format!("{}p{n},", unused(n))).collect();
            let values: String = (1..=arity).map(|n| format!("&$p{n},")).collect();
            holds = format!("match ({values}) {{ ({names}) => {holds} }}");
        }
        Some(Self { arity, holds, text })
    }
}

/// The tokens, with `(P1)` as one, and the expression for [`Assertion::text`].
fn tokenize(condition: &str) -> Option<(Vec<Token<'_>>, String)> {
    let mut tokens = Vec::new();
    let mut text = String::new();
    let mut quoted_up_to = 0;
    let mut rest = condition.trim_start();
    while !rest.is_empty() {
        let word = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        let mut length = word.len();
        if rest.starts_with("/*") {
            length = rest.find("*/")? + 2;
        } else if ["->", "<<", ">>", "++", "--"].iter().any(|c_only| rest.starts_with(c_only)) {
            return None;
        } else if let Some(operator) = OPERATORS.iter().find(|it| rest.starts_with(**it)) {
            length = operator.len();
            match tokens[..] {
                [.., Token::Common("("), Token::Parameter(_)] if *operator == ")" => {
                    tokens.remove(tokens.len() - 2);
                }
                _ => tokens.push(Token::Common(operator)),
            }
        } else {
            let token = word_token(word)?;
            if let Token::Parameter(n) = token {
                let offset = condition.len() - rest.len();
                text += &format!("{:?}, stringify!($p{n}), ", &condition[quoted_up_to..offset]);
                quoted_up_to = offset + length;
            }
            tokens.push(token);
        }
        rest = rest[length..].trim_start();
    }
    let end = format!("{:?}", &condition[quoted_up_to..]);
    Some((tokens, if text.is_empty() { end } else { format!("concat!({text}{end})") }))
}

fn word_token(word: &str) -> Option<Token<'_>> {
    let is_decimal = word.parse::<u64>().is_ok() && (word == "0" || !word.starts_with('0'));
    let is_hex = word.strip_prefix("0x").is_some_and(|it| u64::from_str_radix(it, 16).is_ok());
    Some(match word {
        "NULL" | "nullptr" => Token::Null,
        "true" | "TRUE" => Token::Common("true"),
        "false" | "FALSE" => Token::Common("false"),
        _ if is_decimal || is_hex => Token::Common(word),
        _ => {
            Token::Parameter(word.strip_prefix('P')?.parse().ok().filter(|n| (1..=32).contains(n))?)
        }
    })
}

fn without_outer_parentheses<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let [Token::Common("("), inner @ .., Token::Common(")")] = tokens else { return tokens };
    let depth = inner.iter().try_fold(0usize, |depth, token| match token {
        Token::Common("(") => Some(depth + 1),
        Token::Common(")") => depth.checked_sub(1),
        _ => Some(depth),
    });
    if depth.is_some() { inner } else { tokens }
}
