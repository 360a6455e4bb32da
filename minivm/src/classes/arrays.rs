//! Arrays whose lengths or contents come from Java.

use super::known::{OBJECTS, STRINGS};
use crate::model::Class;
use crate::state::{Handle, Result, Thread, Value};

impl Thread {
    #[inline]
    pub fn array_length(&mut self, length: i32) -> Result<usize> {
        usize::try_from(length)
            .map_err(|_| self.throw("java/lang/NegativeArraySizeException", length))
    }

    /// As `multianewarray` makes it.
    pub fn new_multi_array(&mut self, class: Class, lengths: &[i32]) -> Result<Handle> {
        let lengths: Result<Vec<_>> = lengths.iter().map(|&it| self.array_length(it)).collect();
        self.new_nested_array(class, &lengths?)
    }

    fn new_nested_array(&mut self, class: Class, lengths: &[usize]) -> Result<Handle> {
        let (&length, inner) = lengths.split_first().expect("there is a dimension");
        let array = self.new_array(class, length)?;
        for index in 0..if inner.is_empty() { 0 } else { length } {
            self.scope(|thread| {
                let element =
                    thread.new_nested_array(class.component().expect("it has one"), inner)?;
                thread.set_element(array, index, element);
                Ok(())
            })?;
        }
        Ok(array)
    }

    /// An array of an array class, with what `make` makes of each item.
    pub fn new_array_from<T, V: Into<Value>>(
        &mut self,
        class: Class,
        items: impl IntoIterator<Item = T>,
        mut make: impl FnMut(&mut Self, T) -> Result<V>,
    ) -> Result<Handle> {
        let items = Vec::from_iter(items);
        let array = self.new_array(class, items.len())?;
        for (index, item) in items.into_iter().enumerate() {
            self.scope(|thread| {
                make(thread, item).map(|value| thread.set_element(array, index, value))
            })?;
        }
        Ok(array)
    }

    /// An array of the boot loader, by its descriptor.
    pub fn new_array_of<V: Into<Value>>(
        &mut self,
        class: &str,
        values: impl IntoIterator<Item = V>,
    ) -> Result<Handle> {
        let class = self.boot_class(class)?;
        self.new_array_from(class, values, |_, value| Ok(value))
    }

    pub fn new_objects(&mut self, values: &[Value]) -> Result<Handle> {
        let class = OBJECTS.get(self)?;
        self.new_array_from(class, values, |_, &value| Ok(value))
    }

    /// The caller keeps the classes alive.
    pub fn new_classes(&mut self, classes: impl IntoIterator<Item = Class>) -> Result<Handle> {
        self.new_array_of("[Ljava/lang/Class;", classes)
    }

    pub fn new_strings(
        &mut self,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Handle> {
        let class = STRINGS.get(self)?;
        self.new_array_from(class, texts, |thread, text| thread.new_string(text.as_ref()))
    }
}
