//! How JSON Lines spell the times of the model, for `#[serde(with)]`.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::number::iso_date;
use crate::format::json_line::Stamp;
use crate::text::Millis;
use crate::time::Period;

pub(super) fn period_from(stamp: Stamp, Millis(duration): Millis) -> Period {
    let date = stamp.timestamp.as_deref().and_then(iso_date);
    Period { start: stamp.uptime_ms.map(|Millis(start)| start), date, duration }
}

macro_rules! spelled {
    ($name:ident: $type:ty as $json:ty, $to:expr, $from:expr) => {
        pub(super) mod $name {
            use super::*;

            pub fn serialize<S: Serializer>(value: &$type, out: S) -> Result<S::Ok, S::Error> {
                <$json>::serialize(&$to(*value), out)
            }

            pub fn deserialize<'a, D: Deserializer<'a>>(json: D) -> Result<$type, D::Error> {
                <$json>::deserialize(json).map($from)
            }
        }
    };
}

#[derive(Serialize, Deserialize)]
struct Timed {
    #[serde(flatten)]
    stamp: Stamp,
    duration_ms: Millis,
}

spelled!(
    period: Period as Timed,
    |it: Period| Timed { stamp: Stamp::new(it.start, it.date), duration_ms: Millis(it.duration) },
    |it| period_from(it.stamp, it.duration_ms)
);
spelled!(millis: Duration as Millis, Millis, |it| it.0);
spelled!(
    optional_millis: Option<Duration> as Option<Millis>,
    |it: Option<Duration>| it.map(Millis),
    |it| it.map(|it| it.0)
);
