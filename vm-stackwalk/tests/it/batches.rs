use fastrand::Rng;
use vm_stackwalk::{
    Classes, ErrorKind, Event, Frame, MethodFlags, Mode, Step, Stop, WalkOptions, Walker,
};

use crate::stack::{Cursor, Method, Physical, batch, cursor, flagged, plain, walker};

fn random_stack(random: &mut Rng) -> Vec<Physical> {
    let (hidden, reflection) = (MethodFlags::HIDDEN, MethodFlags::REFLECTION);
    let kinds =
        [MethodFlags::NONE, MethodFlags::CONSTRUCTOR, hidden, reflection, hidden | reflection];
    let frame = |random: &mut Rng| {
        Frame::new(random.u32(..), random.u16(..)).with_flags(random.choice(kinds).unwrap())
    };
    let physical = |_| match random.u8(..30) {
        0 => Physical::Other(Step::ContinuationEnd),
        1..6 => Physical::Other(Step::Stub),
        6..12 => Physical::Java((0..random.u8(2..6)).map(|_| frame(random)).collect()),
        _ => Physical::Java(vec![frame(random)]),
    };
    let stack: Vec<_> = (0..80).map(physical).collect();
    stack[random.usize(..=80)..].to_vec()
}

#[test]
fn any_batch_sizes_give_what_a_plain_filter_gives() {
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let stack = random_stack(&mut random);
        let [hidden, reflection, cross, vm_wide] = [(); 4].map(|()| random.bool());
        let (skip, limit) = (random.usize(..4), random.usize(..100));
        let options = WalkOptions::new().show_hidden(hidden).show_reflection(reflection);
        let options = options.cross_continuations(cross).skip(skip).limit(limit);
        let start = || Walker::new(Cursor { shows_hidden: vm_wide, ..cursor(&stack) }, options);

        // Each frame, with the number of steps that reach it.
        let expected: Vec<_> = (stack.iter().zip(1..))
            .take_while(|(frame, _)| {
                cross || !matches!(frame, Physical::Other(Step::ContinuationEnd))
            })
            .flat_map(|(physical, steps)| match physical {
                Physical::Java(frames) => frames.iter().map(|&frame| (frame, steps)).collect(),
                _ => Vec::new(),
            })
            .filter(|(f, _)| hidden || vm_wide || !f.flags().intersects(MethodFlags::HIDDEN))
            .filter(|(f, _)| hidden || reflection || !f.flags().intersects(MethodFlags::REFLECTION))
            .skip(skip)
            .take(limit)
            .collect();

        let (mut walker, mut frames) = (start(), Vec::new());
        while walker.stop().is_none() {
            let (index, max) = (frames.len(), random.usize(..9));
            if walker.fill_in_frames(&mut frames, index, max).unwrap() == max {
                let last = frames.len().checked_sub(1).map_or(0, |last| expected[last].1);
                assert_eq!(walker.cursor().steps, last, "seed {seed}: moved past the last frame");
            }
        }
        assert!(frames.iter().eq(expected.iter().map(|(frame, _)| frame)), "seed {seed}");
        assert!(start().into_iter().map(Result::unwrap).eq(frames), "seed {seed}");
    }
}

/// JDK-8316456.
#[test]
fn an_empty_batch_at_a_continuation_s_end_loses_no_frame() {
    let stack = [plain([1, 2]), vec![Physical::Other(Step::ContinuationEnd)], plain([3])].concat();
    let mut walker = walker(&stack);
    assert_eq!([2, 2, 2].map(|max| batch(&mut walker, max)), [vec![1, 2], vec![], vec![]]);
    assert_eq!(walker.stop(), Some(Stop::ContinuationEnd));
    assert!(walker.cross_continuation());
    assert_eq!(batch(&mut walker, 2), [3]);
    assert_eq!((walker.cross_continuation(), walker.stop()), (false, Some(Stop::Bottom)));
}

/// JDK-8325153.
#[test]
fn the_frame_last_returned_is_not_read_again_even_for_the_observer() {
    let stack = [plain([1]), vec![flagged(2, MethodFlags::HIDDEN)], plain([3])].concat();
    let mut log = Vec::new();
    let mut walker = walker(&stack).with_observer(|event: Event<'_, Method>| {
        log.push(match event {
            Event::Batch { start, max, .. } => format!("{start}+{max}"),
            Event::Shown(frame) => frame.method().to_string(),
            Event::Dropped(frame) => format!("not {}", frame.method()),
            _ => unreachable!(),
        });
    });
    walker.next_frame().unwrap();
    walker.cursor_mut().stale = true;
    walker.next_frame().unwrap();
    assert_eq!(log, ["0+1", "1", "0+1", "not 2", "3"]);
}

/// JDK-8316305.
#[test]
fn batches_start_at_eight_and_grow() {
    let stack = plain(0..200);
    let mut sizes = Vec::new();
    let observer = |event: Event<'_, Method>| {
        if let Event::Batch { max, .. } = event {
            sizes.push(max);
        }
    };
    assert_eq!(walker(&stack).with_observer(observer).into_iter().take(60).count(), 60);
    assert_eq!(sizes, [8, 16, 32, 32]);
}

/// JDK 17 throws `InternalError` here.
#[test]
fn a_batch_may_end_just_before_the_last_hidden_frames() {
    for shown in 0..60 {
        let stack = [plain(0..shown), vec![flagged(99, MethodFlags::HIDDEN); 2]].concat();
        assert!(walker(&stack).into_iter().map(|frame| frame.unwrap().into_method()).eq(0..shown));
    }
}

#[test]
fn classes_fill_from_the_start_index() {
    let (stack, mut classes) = (plain([10, 20, 30]), [0; 5]);
    assert_eq!(walker(&stack).fill_in_frames(&mut Classes(&mut classes), 2, 2), Ok(2));
    assert_eq!(classes, [0, 0, 1, 2, 0]);
}

#[test]
fn a_buffer_that_is_too_small_changes_nothing() {
    let stack = plain(1..4);
    let mut walker = walker(&stack);
    for (start, max) in [(0, 3), (2, 1), (usize::MAX, 2)] {
        let error = walker.fill_in_frames(&mut Classes(&mut [0; 2]), start, max).unwrap_err();
        assert_eq!((error.kind(), error.filled()), (ErrorKind::BufferTooSmall, 0));
    }
    assert_eq!(batch(&mut walker, 9), [1, 2, 3]);
}

#[test]
fn a_broken_stack_gives_its_good_frames_and_is_not_retried() {
    for (fault, thrown) in
        [(Physical::Other(Step::Unwalkable), None), (Physical::Throws, Some("thrown"))]
    {
        let stack = [plain([1, 2]), vec![fault], plain([3])].concat();
        let items: Vec<_> = walker(&stack).into_iter().map(|item| item.is_ok()).collect();
        assert_eq!(items, [true, true, false]);

        let mut walker = walker(&stack);
        let error = walker.fill_in_frames(&mut Vec::new(), 0, 9).unwrap_err();
        assert_eq!((error.filled(), error.into_vm()), (2, thrown));
        assert_eq!(walker.next_frame().unwrap_err().kind(), ErrorKind::Unwalkable);
        assert_eq!(walker.cursor().steps, 3);
    }
}

#[test]
fn the_deepest_inlining_and_the_last_offset_work() {
    let stack = [Physical::Java((0..=65_535).map(|method| Frame::new(method, 0)).collect())];
    assert!(batch(&mut walker(&stack), usize::MAX).into_iter().eq(0..=65_535));
    assert_eq!(Frame::new(1, 65_534).offset(), Some(65_534));
    assert_eq!(Frame::native(1).offset(), None);
}

#[test]
fn mode_bits_are_the_jdk_s() {
    let modes = [0, 0x2, 0x20, 0x100].map(Mode::from_mode_bits);
    assert_eq!(modes, [Mode::Methods, Mode::Classes, Mode::Methods, Mode::Live]);
    let stack = [flagged(1, MethodFlags::HIDDEN), flagged(2, MethodFlags::REFLECTION)];
    let shown =
        |bits| batch(&mut Walker::new(cursor(&stack), WalkOptions::from_mode_bits(bits)), 9);
    assert_eq!([0, 0x20].map(shown), [vec![2], vec![1, 2]]);
}
