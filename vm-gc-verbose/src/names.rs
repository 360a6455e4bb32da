//! HotSpot's names for kinds and causes of pauses, which serve for every format.

pub(crate) mod kind {
    pub const YOUNG: &str = "Young";
    pub const FULL: &str = "Full";
    pub const REMARK: &str = "Remark";
    pub const CLEANUP: &str = "Cleanup";
}

pub(crate) mod cause {
    pub const ALLOCATION: &str = "Allocation Failure";
    pub const EXPLICIT: &str = "System.gc()";
    pub const CONCURRENT: &str = "Concurrent Mark End";
    pub const INCREMENT: &str = "Allocation Taxation";
}
