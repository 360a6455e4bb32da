//! The opcodes that HotSpot has for its own use, which its messages name.

use crate::opcode::Opcode;

const FIRST: u8 = 0xca;

/// Each with its length. That of a switch depends on its operands.
#[rustfmt::skip]
const INTERNAL: [(&str, usize); 37] = [
    ("breakpoint", 1),
    ("fast_agetfield", 3), ("fast_bgetfield", 3), ("fast_cgetfield", 3), ("fast_dgetfield", 3),
    ("fast_fgetfield", 3), ("fast_igetfield", 3), ("fast_lgetfield", 3), ("fast_sgetfield", 3),
    ("fast_aputfield", 3), ("fast_bputfield", 3), ("fast_zputfield", 3), ("fast_cputfield", 3),
    ("fast_dputfield", 3), ("fast_fputfield", 3), ("fast_iputfield", 3), ("fast_lputfield", 3),
    ("fast_sputfield", 3),
    ("fast_aload_0", 1), ("fast_iaccess_0", 4), ("fast_aaccess_0", 4), ("fast_faccess_0", 4),
    ("fast_iload", 2), ("fast_iload2", 4), ("fast_icaload", 3), ("fast_invokevfinal", 3),
    ("fast_linearswitch", usize::MAX), ("fast_binaryswitch", usize::MAX),
    ("fast_aldc", 2), ("fast_aldc_w", 3), ("return_register_finalizer", 1), ("invokehandle", 3),
    ("nofast_getfield", 3), ("nofast_putfield", 3), ("nofast_aload_0", 1), ("nofast_iload", 2),
    ("_shouldnotreachhere", 1),
];

fn internal(byte: u8) -> Option<(&'static str, usize)> {
    INTERNAL.get(usize::from(byte.checked_sub(FIRST)?)).copied()
}

pub(super) fn name(byte: u8) -> &'static str {
    let standard = Opcode::from_byte(byte).map(Opcode::mnemonic);
    standard.or(internal(byte).map(|it| it.0)).unwrap_or("<illegal>")
}

/// Whether the code starts with one of them, and has room for its operands.
pub(super) fn is_whole_internal(code: &[u8]) -> bool {
    code.first().and_then(|&byte| internal(byte)).is_some_and(|(_, length)| length <= code.len())
}
