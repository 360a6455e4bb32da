//! HotSpot's messages. Programs print them, and tests match on them.
//!
//! `vm-classfile` decides which error it is. Only here are the loaders and modules known that the
//! messages name. The scenarios in this crate's tests hold each text, and real JVMs confirm those.

// Lowest first: the phrases, then the messages of each step.
mod site;
mod phrases;
mod defining;
mod constraints;
mod selecting;
mod resolving;

pub(crate) use self::constraints::{
    violated_by_loading, violated_by_overriding, violated_by_resolving,
};
pub(crate) use self::defining::{
    circularity, duplicate, implements_class, plainly, prohibited, supertypes, unloaded,
};
pub(crate) use self::resolving::{nest_host_failed, not_a_nest_member, unresolved};
pub(crate) use self::selecting::unselected;
pub(crate) use self::site::{MemberUse, Use};
