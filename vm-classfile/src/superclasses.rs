//! Searches through superclasses. Each walks the first few, and then asks for a [`Lineage`].
//!
//! [`Lineage`]: crate::Lineage

use rpds::ListSync;

use crate::hierarchy::Hierarchy;
use crate::lineage::{Clue, NEAR};
use crate::string::JavaStr;

/// The class, and then its superclasses.
pub(crate) fn all<H: Hierarchy>(vm: &H, class: &H::Class) -> impl Iterator<Item = H::Class> {
    core::iter::successors(Some(class.clone()), move |class| vm.superclass(class))
}

/// Those of `start` and its superclasses that fit the clue, among others. Nearest first.
#[inline]
pub(crate) fn candidates<'a, H: Hierarchy>(
    vm: &'a H,
    start: Option<H::Class>,
    clue: impl Fn() -> Clue<'a>,
) -> impl Iterator<Item = H::Class> {
    let (mut next, mut steps, mut listed) = (start, 0, None::<ListSync<H::Class>>);
    core::iter::from_fn(move || {
        if let Some(class) = next.take() {
            steps += 1;
            match (steps == NEAR).then(|| vm.lineage(&class)).flatten() {
                Some(lineage) => listed = Some(lineage.candidates(clue())),
                None => {
                    next = vm.superclass(&class);
                    return Some(class);
                }
            }
        }
        let listed = listed.as_mut()?;
        let class = listed.first()?.clone();
        listed.drop_first_mut();
        Some(class)
    })
}

/// Whether `class` is `of`, or extends it.
#[inline]
pub(crate) fn is_subclass<H: Hierarchy>(vm: &H, class: &H::Class, of: &H::Class) -> bool {
    let mut near = all(vm, class);
    near.by_ref().take(NEAR - 1).any(|it| it == *of)
        || near.next().is_some()
            && candidates(vm, Some(class.clone()), || Clue::Named(vm.name(of))).any(|it| it == *of)
}

/// The nearest superclass with this name.
#[inline]
pub(crate) fn named<H: Hierarchy>(vm: &H, class: &H::Class, name: JavaStr<'_>) -> Option<H::Class> {
    candidates(vm, vm.superclass(class), || Clue::Named(name)).find(|it| vm.name(it) == name)
}

/// The nearest class that both are, or extend.
#[cfg(feature = "verify")]
pub(crate) fn nearest_shared<H: Hierarchy>(vm: &H, a: &H::Class, b: &H::Class) -> Option<H::Class> {
    let is_deep = |class| all(vm, class).nth(NEAR).is_some();
    if (is_deep(a) || is_deep(b))
        && let Some((a, b)) = vm.lineage(a).zip(vm.lineage(b))
    {
        return a.nearest_shared(b).cloned();
    }
    let (a_depth, b_depth) = (all(vm, a).count(), all(vm, b).count());
    let from_a = all(vm, a).skip(a_depth.saturating_sub(b_depth));
    let from_b = all(vm, b).skip(b_depth.saturating_sub(a_depth));
    from_a.zip(from_b).find_map(|(a, b)| (a == b).then_some(a))
}
