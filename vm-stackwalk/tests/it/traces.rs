use vm_stackwalk::{
    ErrorKind, Frame, MAX_TRACE_DEPTH, MethodFlags, caller_class, capture, line_number,
};

use crate::stack::{Cursor, Method, Physical, cursor, flagged, plain};

/// JDK-8311500: the answer must not depend on where a batch would begin.
#[test]
fn only_the_asker_s_caller_sensitivity_counts() {
    let (ordinary, sensitive) = (MethodFlags::NONE, MethodFlags::CALLER_SENSITIVE);
    let kinds =
        [MethodFlags::REFLECTION | sensitive, MethodFlags::HIDDEN, MethodFlags::METHOD_HANDLE];
    for len in 0..40 {
        let plumbing: Vec<_> = (0..len).map(|index| flagged(99, kinds[index % 3])).collect();
        let ask = |asker, caller| {
            let stack = [&plumbing[..], &[flagged(10, asker)], &plumbing, &[flagged(20, caller)]];
            let cursor = Cursor { stack: &stack.concat(), shows_hidden: true, ..Cursor::default() };
            caller_class(cursor).map_err(|error| error.kind())
        };
        assert_eq!(ask(ordinary, sensitive), Ok(2));
        assert_eq!(ask(sensitive, ordinary), Err(ErrorKind::CallerSensitive));
    }
}

#[test]
fn the_oldest_frame_has_no_caller() {
    let error = caller_class(cursor(&plain([1]))).unwrap_err();
    assert_eq!(error.kind().class_name(), Some("java/lang/IllegalCallerException"));
}

/// The throwable is an instance of classes 0 and 1.
fn captured(stack: &[Physical], max_depth: usize) -> Vec<Method> {
    let mut frames = Vec::new();
    capture(cursor(stack), |class| class < 2, &mut frames, max_depth).unwrap();
    frames.into_iter().map(Frame::into_method).collect()
}

#[test]
fn a_throwable_leaves_out_its_own_construction_only() {
    let stack = [
        flagged(1, MethodFlags::FILLS_IN_STACK_TRACE),
        flagged(2, MethodFlags::CONSTRUCTOR),
        flagged(10, MethodFlags::CONSTRUCTOR),
        flagged(20, MethodFlags::CONSTRUCTOR),
        flagged(30, MethodFlags::HIDDEN),
        flagged(40, MethodFlags::REFLECTION),
        flagged(11, MethodFlags::CONSTRUCTOR),
    ];
    assert_eq!(captured(&stack, MAX_TRACE_DEPTH), [20, 40, 11]);
}

#[test]
fn a_trace_is_cut_at_the_limit_or_the_storage() {
    let stack = plain(0..2000);
    assert!(captured(&stack, MAX_TRACE_DEPTH).into_iter().eq(0..1024));
    assert_eq!(capture(cursor(&stack), |_| false, &mut [None; 3][..], MAX_TRACE_DEPTH), Ok(3));
}

#[test]
fn lines_come_from_an_unsorted_table() {
    let table = [(8, 30), (2, 10), (2, 11), (5, 20)];
    let lines = [1, 2, 3, 7, 99].map(|offset| line_number(table, offset));
    assert_eq!(lines, [None, Some(10), Some(11), Some(20), Some(30)]);
}

#[test]
fn flags_follow_from_names() {
    let cases = [
        ("java/lang/reflect/Method", "invoke", MethodFlags::REFLECTION),
        ("jdk/internal/reflect/GeneratedMethodAccessor7", "invoke", MethodFlags::REFLECTION),
        ("jdk/internal/reflect/MethodAccessorGenerator", "generate", MethodFlags::NONE),
        ("java/lang/invoke/MethodHandle", "invokeWithArguments", MethodFlags::METHOD_HANDLE),
        ("my/MethodAccessor", "<init>", MethodFlags::CONSTRUCTOR),
        ("my/Failure", "fillInStackTrace", MethodFlags::FILLS_IN_STACK_TRACE),
    ];
    for (class, method, flags) in cases {
        assert_eq!(MethodFlags::from_names(class, method), flags, "{class}");
    }
}
