//! HotSpot's names for kinds and causes of pauses, which serve for every format.

#[cfg_attr(not(feature = "read"), allow(dead_code, reason = "most are only read"))]
pub(crate) mod kind {
    pub const YOUNG: &str = "Young";
    pub const FULL: &str = "Full";
    pub const REMARK: &str = "Remark";
    pub const CLEANUP: &str = "Cleanup";
    pub const QUANTUM: &str = "Quantum";
    pub const NORMAL: &str = "Young (Normal)";
    pub const CONCURRENT_START: &str = "Young (Concurrent Start)";
    pub const MIXED: &str = "Young (Mixed)";
    pub const INITIAL_MARK: &str = "Initial Mark";
    pub const CMS_MARK: &str = "Initial Mark or Remark";
    pub const DEGENERATED: &str = "Degenerated GC";
    /// Of a cycle, not a pause.
    pub const ABORTED_MARK: &str = "Mark (aborted)";
}

pub(crate) mod cause {
    pub const ALLOCATION: &str = "Allocation Failure";
    pub const EXPLICIT: &str = "System.gc()";
    pub const CONCURRENT: &str = "Concurrent Mark End";
    pub const INCREMENT: &str = "Allocation Taxation";
    pub const QUANTUM: &str = "Time Slice";
}
