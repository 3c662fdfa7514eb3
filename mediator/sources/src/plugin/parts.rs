//! What a plugin tells of values that stand within other values.

use std::ffi::c_void;
use std::ptr;

use mediator_plugin_abi as abi;

use super::{OpenSource, kind_of_code};
use crate::ColumnKind;

impl OpenSource {
    /// `None` if the part is malformed, or the plugin is of no family.
    pub fn write_part(&self, out: &mut String, part: &str, own_type: u32) -> Option<()> {
        let sink = abi::Sink { context: ptr::from_mut(out).cast(), append };
        // SAFETY: any thread may call it at any time, and the part and `out` outlive the call.
        unsafe { self.plugin.write_part?(abi::Text::new(part), own_type, sink) }.then_some(())
    }

    pub fn kind_of_type(&self, own_type: u32) -> ColumnKind {
        // SAFETY: any thread may call it at any time.
        self.plugin.kind_of_type.map_or(ColumnKind::Other, |kind| kind_of_code(unsafe { kind(own_type) }))
    }
}

unsafe extern "C" fn append(out: *mut c_void, text: abi::Text) {
    // SAFETY: the context is the string that `write_part` borrows, and the plugin lends the text during this call.
    unsafe { (*out.cast::<String>()).push_str(&String::from_utf8_lossy(text.bytes())) }
}
