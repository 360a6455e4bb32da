//! The rules on which HotSpot 17 and 25 disagree. There the JVMS decides.

use std::ops::RangeInclusive;

use super::judges::{Finding, Verdict};

const BEFORE_25: RangeInclusive<u16> = 17..=24;
const AFTER_17: RangeInclusive<u16> = 18..=u16::MAX;

/// Who objects to the class, with a message that has all of these parts.
enum Objection {
    Ours(&'static [&'static str]),
    HotSpots(&'static [&'static str]),
}

struct Dispute {
    rule: &'static str,
    /// The releases that may leave the JVMS.
    releases: RangeInclusive<u16>,
    objections: &'static [Objection],
}

const DISPUTES: &[Dispute] = &[
    Dispute {
        rule: "a StackMapTable ends with its last frame",
        releases: AFTER_17,
        objections: &[Objection::Ours(&["StackMapTable has bytes after its last frame"])],
    },
    Dispute {
        rule: "no NameAndType names a <clinit> with a result or parameters",
        releases: AFTER_17,
        objections: &[Objection::Ours(&["<clinit> cannot have the descriptor"])],
    },
    Dispute {
        rule: "only in a Methodref must <init> return nothing",
        releases: BEFORE_25,
        objections: &[Objection::HotSpots(&["Method \"<init>\"", "has illegal signature"])],
    },
    Dispute {
        rule: "no class name ends in a slash",
        releases: BEFORE_25,
        objections: &[Objection::Ours(&["/\" is not a legal class name"])],
    },
    Dispute {
        rule: "invokespecial goes by what a class is, not by the kind of reference",
        releases: BEFORE_25,
        objections: &[
            Objection::Ours(&["is not a direct superinterface"]),
            // The same, after version 50 has fallen back to inference.
            Objection::Ours(&["is neither this class nor a superclass"]),
            Objection::HotSpots(&["interface method reference is in an indirect superinterface"]),
        ],
    },
];

/// The disputed rule that explains a difference.
pub fn rule_behind(release: u16, theirs: &Verdict, ours: &Finding) -> Option<&'static str> {
    let says = |message: &str, parts: &[&str]| parts.iter().all(|part| message.contains(part));
    let is_raised = |objection: &Objection| match objection {
        Objection::Ours(parts) => ours.messages.iter().any(|message| says(message, parts)),
        Objection::HotSpots(parts) => says(&theirs.message, parts),
    };
    let mut possible = DISPUTES.iter().filter(|dispute| dispute.releases.contains(&release));
    Some(possible.find(|dispute| dispute.objections.iter().any(is_raised))?.rule)
}
