use vm_stackwalk::{ErrorKind, ParkedWalks, Token};

use crate::stack::{batch, plain, walker};

#[test]
fn walks_nest_and_resume_through_a_long() {
    let stack = plain(1..5);
    let mut parked: ParkedWalks<_> = ParkedWalks::new(u32::MAX);
    let outer = i64::from(parked.park(walker(&stack[1..])).unwrap());
    assert_eq!(batch(parked.get_mut(outer.into()).unwrap(), 1), [2]);
    let inner = parked.park(walker(&stack)).unwrap();
    assert_eq!(batch(parked.get_mut(outer.into()).unwrap(), 1), [3]);
    assert_eq!(batch(&mut parked.finish(inner).unwrap(), 2), [1, 2]);
    assert_eq!(batch(parked.get_mut(outer.into()).unwrap(), 9), [4]);
}

#[test]
fn stale_and_foreign_tokens_are_errors() {
    let [mut ours, mut theirs] = [0, 1].map(ParkedWalks::<char>::new);
    let [outer, inner] = ['a', 'b'].map(|walk| ours.park(walk).unwrap());
    assert_eq!(ours.finish(outer), Ok('a'));
    let successor = ours.park('c').unwrap();
    let cases = [
        (outer, ErrorKind::StaleToken),
        (inner, ErrorKind::StaleToken),
        (theirs.park('d').unwrap(), ErrorKind::ForeignToken),
        (Token::from(0), ErrorKind::ForeignToken),
    ];
    for (token, kind) in cases {
        assert_eq!(ours.get_mut(token).unwrap_err().kind(), kind);
        assert_eq!(ours.finish(token).unwrap_err().kind(), kind);
    }
    assert_eq!(ours.finish(successor), Ok('c'));
}

#[test]
fn nesting_has_a_limit() {
    let mut parked: ParkedWalks<()> = ParkedWalks::new(1);
    assert!((0..16).all(|_| parked.park(()).is_ok()));
    assert_eq!(parked.park(()).unwrap_err().kind(), ErrorKind::TooManyWalks);
}

#[test]
fn a_walk_keeps_its_place_through_another_kind_of_cursor() {
    let stack = plain(1..5);
    let mut walk = walker(&stack);
    assert_eq!(batch(&mut walk, 1), [1]);
    let parked = walk.map_cursor(Box::new);
    assert_eq!(batch(&mut parked.map_cursor(|cursor| *cursor), 9), [2, 3, 4]);
}
