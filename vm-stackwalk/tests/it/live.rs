use vm_stackwalk::{ErrorKind, Frame, LiveBuffer, LivePart};

use crate::stack::{Physical, batch, plain, walker};

#[test]
fn each_inlined_method_has_its_own_values() {
    let stack = [Physical::Java(vec![Frame::new(1, 0), Frame::new(2, 0)])];
    let (mut frames, mut values) = ([None, None], [(0, 0); 6]);
    let mut sink = LiveBuffer::new(&mut frames, &mut values);
    assert_eq!(walker(&stack).fill_in_frames(&mut sink, 0, 2), Ok(2));
    for (frame, method) in frames.map(Option::unwrap).into_iter().zip([1, 2]) {
        assert_eq!((*frame.frame().method(), frame.is_compiled()), (method, true));
        assert_eq!(values[frame.range(LivePart::Locals)], [(method, 0), (method, 1)]);
        assert_eq!(values[frame.range(LivePart::Operands)], []);
        assert_eq!(values[frame.range(LivePart::Monitors)], [(method, 0)]);
    }
}

#[test]
fn a_live_frame_that_fails_is_neither_counted_nor_lost() {
    let cases = [(Some(2), 9, ErrorKind::Vm), (None, 5, ErrorKind::BufferTooSmall)];
    for (unreadable, room, kind) in cases {
        let stack = plain(1..4);
        let mut walker = walker(&stack);
        walker.cursor_mut().unreadable = unreadable;
        let (mut frames, mut values) = ([None, None, None], vec![(0, 0); room]);
        let mut sink = LiveBuffer::new(&mut frames, &mut values);
        let error = walker.fill_in_frames(&mut sink, 0, 3).unwrap_err();
        assert_eq!((error.kind(), error.filled()), (kind, 1));
        assert_eq!(frames.map(|frame| frame.is_some()), [true, false, false]);
        assert_eq!(batch(&mut walker, 9), [2, 3]);
    }
}
