//! 64-bit Arm. The thread is in `x21`.

use std::ops::Range;

use super::patches::{Machine, STACK_CHECK_SIZE, StackCheck};

const BRANCH_AND_LINK: u32 = 0x9400_0000;
/// The bits of a branch that hold its distance, in instructions.
const DISTANCE: u32 = (1 << 26) - 1;
const REACH: i64 = 128 << 20;

pub(super) struct Aarch64;

impl Machine for Aarch64 {
    fn triple(&self) -> &'static str {
        "aarch64-unknown-linux-gnu"
    }

    fn stack_check(&self, frame_size: u32) -> StackCheck {
        let (low, high) = (frame_size & 0xffff, frame_size >> 16);
        let instructions = [
            0xd280_0010 | low << 5,  // movz x16, #low
            0xf2a0_0010 | high << 5, // movk x16, #high, lsl 16
            0xcb30_63f0,             // sub x16, sp, x16
            0xf940_02b1,             // ldr x17, [x21]
            0xeb11_021f,             // cmp x16, x17
            0x5400_0062,             // b.hs past the end
            0x1400_0000,             // b overflow
            0xd503_201f,             // nop
        ];
        let mut bytes = [0; STACK_CHECK_SIZE];
        bytes.copy_from_slice(instructions.map(u32::to_le_bytes).as_flattened());
        StackCheck { bytes, jump: 24 }
    }

    fn call_instead_of_trap(
        &self,
        code: &mut Vec<u8>,
        _: Range<usize>,
        trap: usize,
    ) -> Option<usize> {
        *code.get_mut(trap..)?.first_chunk_mut()? = BRANCH_AND_LINK.to_le_bytes();
        Some(trap)
    }

    fn aim(&self, bytes: [u8; 4], distance: i64) -> Option<[u8; 4]> {
        let instruction = u32::from_le_bytes(bytes) & !DISTANCE | (distance >> 2) as u32 & DISTANCE;
        (distance % 4 == 0 && (-REACH..REACH).contains(&distance))
            .then(|| instruction.to_le_bytes())
    }
}
