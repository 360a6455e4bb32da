//! The subroutines that enclose an instruction, and the locals that each has used (JVMS 4.10.2.5).

use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;

/// Outside any subroutine this is `None`, and costs nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Nesting(Option<Rc<Inside>>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Inside {
    /// Their offsets, outermost first.
    subroutines: Vec<u16>,
    /// For each local, how many of them have used it. What an inner one uses, the outer ones use
    /// too, so a count says which.
    users: Vec<u16>,
}

impl Nesting {
    /// The words that a copy takes.
    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(0, |inside| inside.subroutines.len() + inside.users.len())
    }

    /// How many subroutines enclose this one, if it is among them.
    pub fn depth_of(&self, subroutine: usize) -> Option<usize> {
        self.0.as_ref()?.subroutines.iter().position(|&entry| usize::from(entry) == subroutine)
    }

    /// Whether the subroutine at this depth has used a local.
    pub fn has_used(&self, depth: usize, local: usize) -> bool {
        self.0.as_ref().is_some_and(|inside| usize::from(inside.users[local]) > depth)
    }

    /// Returns whether this is news.
    #[inline]
    pub fn note_use(&mut self, local: usize) -> bool {
        let Some(inside) = &mut self.0 else { return false };
        let depth = inside.subroutines.len() as u16;
        let is_news = inside.users[local] != depth;
        if is_news {
            Rc::make_mut(inside).users[local] = depth;
        }
        is_news
    }

    pub fn enter(&mut self, subroutine: usize, locals: usize) {
        let empty = || Rc::new(Inside { subroutines: Vec::new(), users: vec![0; locals] });
        Rc::make_mut(self.0.get_or_insert_with(empty)).subroutines.push(subroutine as u16);
    }

    /// What remains after leaving the subroutine at this depth, and those inside it.
    pub fn outside(&self, depth: usize) -> Self {
        Self(self.0.as_ref().filter(|_| depth > 0).map(|inside| {
            let users = inside.users.iter().map(|&count| count.min(depth as u16)).collect();
            Rc::new(Inside { subroutines: inside.subroutines[..depth].to_vec(), users })
        }))
    }

    /// Keeps the subroutines that both have in the same order, with the uses of either. Returns
    /// whether that changed anything.
    pub fn merge(&mut self, other: &Self) -> bool {
        let Some(ours) = self.0.as_ref().filter(|_| self != other) else { return false };
        let Some(theirs) = &other.0 else { return self.0.take().is_some() };

        let mut subroutines = Vec::new();
        // For each side and each count of its subroutines: how many of those are kept.
        let mut kept = [vec![0; ours.subroutines.len() + 1], vec![0; theirs.subroutines.len() + 1]];
        let mut next = 0;
        for (position, entry) in ours.subroutines.iter().enumerate() {
            if let Some(skipped) =
                theirs.subroutines[next..].iter().position(|other| other == entry)
            {
                next += skipped + 1;
                subroutines.push(*entry);
                (kept[0][position + 1], kept[1][next]) =
                    (subroutines.len() as u16, subroutines.len() as u16);
            }
        }
        for counts in &mut kept {
            (1..counts.len())
                .for_each(|count| counts[count] = counts[count].max(counts[count - 1]));
        }
        let both = ours.users.iter().zip(&theirs.users);
        let users =
            both.map(|(&a, &b)| kept[0][usize::from(a)].max(kept[1][usize::from(b)])).collect();
        let merged =
            Self((!subroutines.is_empty()).then(|| Rc::new(Inside { subroutines, users })));
        merged != core::mem::replace(self, merged.clone())
    }
}
