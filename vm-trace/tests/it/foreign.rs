//! Traces from machines of either byte order and pointer size, spelled out field by field.

use vm_trace::catalog::Catalog;
use vm_trace::format::{Formatter, Style, Trace};

const TDF: &str = r#"Executable=vm
TraceEvent=Numbers Template="%d %llx %zd %p %f"
TraceEvent=Texts Template="%.*s %s"
"#;
const PAGE_SIZE: usize = 1024;
const START_TICKS: u64 = 1 << 32;
const START_MILLIS: u64 = 1_700_000_000_000;

#[derive(Clone, Copy, Debug)]
struct Machine {
    big_endian: bool,
    pointer_size: usize,
}

impl Machine {
    /// Numbers of `size` bytes each.
    fn numbers(self, size: usize, numbers: &[u64]) -> Vec<u8> {
        let bytes = |number: &u64| match self.big_endian {
            true => number.to_be_bytes()[8 - size..].to_vec(),
            false => number.to_le_bytes()[..size].to_vec(),
        };
        numbers.iter().flat_map(bytes).collect()
    }

    fn block(self, tag: &[u8; 4], parts: &[&[u8]]) -> Vec<u8> {
        let body = parts.concat();
        [tag.to_vec(), self.numbers(4, &[16 + body.len() as u64, 5, 0]), body].concat()
    }

    fn header(self) -> Vec<u8> {
        let pointer_size = self.pointer_size as u64;
        let start = self.numbers(8, &[START_TICKS, START_MILLIS]);
        let machine = self.numbers(4, &[3, self.big_endian.into(), 8 * pointer_size, 2]);
        let details = self.block(b"PIN\0", &[&self.numbers(4, &[7, 7])]);
        let sections = [
            self.block(b"UTTS", &[&start, &self.numbers(4, &[1, 0, pointer_size])]),
            self.block(b"UTSS", &[b"vm1\0"]),
            self.block(b"UTSO", &[b"-Xm\0"]),
            self.block(b"UTTA", &[b"maximal=all\0"]),
            self.block(b"UTPR", &[&self.block(b"PINF", &[&machine, &details, &[0; 8]])]),
        ];
        let mut directory = vec![PAGE_SIZE as u64, 0x1234_5678];
        let mut offset = 44;
        for section in &sections {
            directory.push(offset);
            offset += section.len() as u64;
        }
        self.block(b"UTTH", &[&self.numbers(4, &directory), &sections.concat()])
    }

    fn record(self, id: u8, low_ticks: u64, args: &[&[u8]]) -> Vec<u8> {
        let head = self.numbers(4, &[low_ticks, 2]);
        let mut record = [&[0, 1, 1 + id], &head[..], b"vm", &args.concat()].concat();
        let [low, high] = (record.len() as u16 + 1).to_le_bytes();
        record.push(low);
        if high > 0 {
            record.extend([0, 0, high, 4]);
        }
        record
    }

    /// A short record, a timer wrap and a long record, at a tick a nanosecond.
    fn trace(self) -> Vec<u8> {
        let int = self.numbers(4, &[(-2i64).cast_unsigned()]);
        let long = self.numbers(8, &[0x0102_0304_0506_0708]);
        let words = self.numbers(self.pointer_size, &[(-3i64).cast_unsigned(), 0x7f00_00ab]);
        let double = self.numbers(8, &[1.5f64.to_bits()]);
        let records = [
            self.record(0, 1000, &[&int, &long, &words, &double]),
            [vec![0; 3], self.numbers(4, &[1]), vec![8]].concat(),
            self.record(1, 5, &[&self.numbers(2, &[301]), &[b'x'; 301], b"end\0"]),
        ]
        .concat();

        let now = START_TICKS + 5_000_000_000;
        let mut page = self.numbers(8, &[now, START_TICKS, now, START_MILLIS + 5000, 0x1000, 0, 0]);
        page.extend(self.numbers(4, &[69, 69 + records.len() as u64]));
        page.extend(b"main\0\0");
        page.extend(records);
        page.resize(PAGE_SIZE, 0);
        [self.header(), page].concat()
    }
}

/// The expected lines are those of OpenJ9's `TraceFormat`.
#[test]
fn byte_order_and_pointer_size_are_those_of_the_file() {
    let catalog = Catalog::parse(TDF, "vm.tdf").unwrap();
    for (big_endian, pointer_size) in [(false, 4), (false, 8), (true, 4), (true, 8)] {
        let machine = Machine { big_endian, pointer_size };
        let mut trace = Trace::from_bytes(machine.trace()).unwrap();
        let mut text = Vec::new();
        let formatter = Formatter::new(&catalog).style(Style::OpenJ9);
        assert!(formatter.write(&mut trace, &mut text).unwrap().warnings().is_empty());

        let thread = format!("0x{:01$x}", 0x1000, 2 * pointer_size);
        let long = "x".repeat(301);
        let expected = format!(
            "22:13:20.000001000 *{thread} vm.0                Event       \
             -2 0x102030405060708 -3 0x7f0000ab 1.5\n\
             22:13:24.294967301  {thread} vm.1                Event       {long} end\n"
        );
        let text = String::from_utf8(text).unwrap();
        assert!(text.ends_with(&expected), "{machine:?}: {text}");
    }
}
