//! The names that one module defines, and the paths that it mentions.

use std::collections::HashSet;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Item, Meta, Token, UseTree, Visibility};

#[derive(Clone)]
pub struct Mention {
    pub path: Vec<String>,
    pub line: usize,
}

/// One leaf of a `use` tree.
pub struct Use {
    pub mention: Mention,
    /// The name that it binds. A glob has none.
    pub name: Option<String>,
    pub is_reexport: bool,
}

#[derive(Default)]
pub struct Scan {
    pub definitions: HashSet<String>,
    pub macros: HashSet<String>,
    /// The words of macro calls that stand for items. Any of them may be defined by the call.
    pub generated: HashSet<String>,
    /// Those within functions too.
    pub uses: Vec<Use>,
    pub mentions: Vec<Mention>,
    pub macro_calls: Vec<Mention>,
    /// The variables of the item that is being read, so far.
    variables: HashSet<String>,
}

impl Scan {
    pub fn of(items: &[Item]) -> Self {
        let mut scan = Self::default();
        for item in items.iter().filter(|item| !is_for_tests(parts(item).0)) {
            scan.definitions.extend(parts(item).1.map(Ident::to_string));
            if let Item::Macro(call) = item {
                match &call.ident {
                    Some(name) => _ = scan.macros.insert(name.to_string()),
                    None => words(call.mac.tokens.clone(), &mut scan.generated),
                }
            }
            scan.variables.clear();
            scan.visit_item(item);
        }
        scan
    }

    fn add_use(&mut self, tree: &UseTree, mut path: Vec<String>, is_reexport: bool) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                return group
                    .items
                    .iter()
                    .for_each(|it| self.add_use(it, path.clone(), is_reexport));
            }
            UseTree::Glob(glob) => {
                let mention = Mention { path, line: glob.star_token.span.start().line };
                return self.uses.push(Use { mention, name: None, is_reexport });
            }
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        let name = name.or(path.last().cloned());
        let mention = Mention { path, line: last.span().start().line };
        self.uses.push(Use { mention, name, is_reexport });
    }

    fn mention<'a>(&mut self, path: impl IntoIterator<Item = &'a Ident>, is_macro: bool) {
        let path: Vec<_> = path.into_iter().collect();
        let line = path[0].span().start().line;
        let mention = Mention { path: path.iter().map(ToString::to_string).collect(), line };
        match &mention.path[..] {
            [_] if is_macro => self.macro_calls.push(mention),
            [name] if self.variables.contains(name) => {}
            _ => self.mentions.push(mention),
        }
    }

    /// Finds paths in what a macro is given, which need not be Rust.
    fn scan_tokens(&mut self, tokens: TokenStream) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let is = |token: Option<&TokenTree>, c| matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == c);
        let mut next = 0;
        while let Some(token) = tokens.get(next) {
            let before = |distance| next.checked_sub(distance).map(|it| &tokens[it]);
            let is_member = is(before(1), '.') && !is(before(2), '.');
            let is_parameter = is(before(1), '$');
            next += 1;
            let mut path = match token {
                TokenTree::Ident(first) => vec![first],
                TokenTree::Group(group) => {
                    self.scan_tokens(group.stream());
                    continue;
                }
                _ => continue,
            };
            while let [first, second, TokenTree::Ident(segment), ..] = &tokens[next..]
                && is(Some(first), ':')
                && is(Some(second), ':')
            {
                path.push(segment);
                next += 3;
            }
            let is_macro = is(tokens.get(next), '!') && !is(tokens.get(next + 1), '=');
            let is_call = matches!(tokens.get(next), Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis);
            let is_plain_word =
                path.len() == 1 && !path[0].to_string().starts_with(char::is_uppercase);
            let is_local = is_member || (is_parameter && path[0] != "crate");
            if !is_local && (!is_plain_word || is_macro || is_call) {
                self.mention(path, is_macro);
            }
        }
    }
}

impl<'ast> Visit<'ast> for Scan {
    fn visit_item(&mut self, item: &'ast Item) {
        if !matches!(item, Item::Mod(_)) && !is_for_tests(parts(item).0) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item_fn(&mut self, function: &'ast syn::ImplItemFn) {
        if !is_for_tests(&function.attrs) {
            self.variables.clear();
            visit::visit_impl_item_fn(self, function);
        }
    }

    fn visit_field(&mut self, field: &'ast syn::Field) {
        if !is_for_tests(&field.attrs) {
            visit::visit_field(self, field);
        }
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        if item.leading_colon.is_none() {
            self.add_use(&item.tree, Vec::new(), !matches!(item.vis, Visibility::Inherited));
        }
    }

    fn visit_pat_ident(&mut self, pattern: &'ast syn::PatIdent) {
        match pattern.ident.to_string() {
            name if name.starts_with(char::is_uppercase) => self.mention([&pattern.ident], false),
            name => _ = self.variables.insert(name),
        }
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        if path.leading_colon.is_none() {
            self.mention(path.segments.iter().map(|segment| &segment.ident), false);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.mention(call.path.segments.iter().map(|segment| &segment.ident), true);
        self.scan_tokens(call.tokens.clone());
    }

    // Neither `pub(in crate::a)` nor a doc comment imports anything.
    fn visit_visibility(&mut self, _: &'ast Visibility) {}

    fn visit_attribute(&mut self, _: &'ast Attribute) {}
}

fn words(tokens: TokenStream, found: &mut HashSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Ident(word) => _ = found.insert(word.to_string()),
            TokenTree::Group(group) => words(group.stream(), found),
            _ => {}
        }
    }
}

/// An item's attributes, and the name that it defines unless it is a module.
fn parts(item: &Item) -> (&[Attribute], Option<&Ident>) {
    match item {
        Item::Const(it) => (&it.attrs, Some(&it.ident)),
        Item::Enum(it) => (&it.attrs, Some(&it.ident)),
        Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
        Item::Impl(it) => (&it.attrs, None),
        Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
        Item::Static(it) => (&it.attrs, Some(&it.ident)),
        Item::Struct(it) => (&it.attrs, Some(&it.ident)),
        Item::Trait(it) => (&it.attrs, Some(&it.ident)),
        Item::Type(it) => (&it.attrs, Some(&it.ident)),
        Item::Union(it) => (&it.attrs, Some(&it.ident)),
        Item::Use(it) => (&it.attrs, None),
        _ => (&[], None),
    }
}

/// Whether no build but that of the tests has the item.
pub fn is_for_tests(attributes: &[Attribute]) -> bool {
    fn needs_test(condition: &Meta) -> bool {
        let Meta::List(list) = condition else { return condition.path().is_ident("test") };
        let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
        (list.path.is_ident("cfg") || list.path.is_ident("all"))
            && parts.is_ok_and(|parts| parts.iter().any(needs_test))
    }
    attributes.iter().any(|attribute| needs_test(&attribute.meta))
}
