//! x86-64. The thread is in `r15`.

use std::ops::Range;

use super::patches::{Machine, StackCheck};

const CALL: u8 = 0xe8;

pub(super) struct X86_64;

impl Machine for X86_64 {
    fn triple(&self) -> &'static str {
        "x86_64-unknown-linux-gnu"
    }

    fn stack_check(&self, frame_size: u32) -> StackCheck {
        let [a, b, c, d] = frame_size.wrapping_neg().to_le_bytes();
        #[rustfmt::skip]
        let bytes = [
            0x48, 0x8d, 0x84, 0x24, a, b, c, d, // lea rax, [rsp - frame_size]
            0x49, 0x3b, 0x07,                   // cmp rax, [r15]
            0x0f, 0x82, 0, 0, 0, 0,             // jb overflow
            0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0,    // nop
            0x0f, 0x1f, 0x80, 0, 0, 0, 0,       // nop
        ];
        StackCheck { bytes, jump: 13 }
    }

    /// A trap is too short to become a call, so the call goes at the end and the branch is bent.
    fn call_instead_of_trap(
        &self,
        code: &mut Vec<u8>,
        check: Range<usize>,
        trap: usize,
    ) -> Option<usize> {
        let call = code.len();
        let distance =
            |branch: usize, to: usize| (to.wrapping_sub(branch + 6) as u32).to_le_bytes();
        let branches_to_trap = |&at: &usize| match code.get(at..at + 6) {
            Some([0x0f, 0x80..=0x8f, rest @ ..]) => *rest == distance(at, trap),
            _ => false,
        };
        let branch = check.into_iter().find(branches_to_trap)?;
        code[branch + 2..branch + 6].copy_from_slice(&distance(branch, call));
        code.extend([CALL, 0, 0, 0, 0]);
        Some(call + 1)
    }

    fn aim(&self, _: [u8; 4], distance: i64) -> Option<[u8; 4]> {
        Some(i32::try_from(distance.checked_sub(4)?).ok()?.to_le_bytes())
    }
}
