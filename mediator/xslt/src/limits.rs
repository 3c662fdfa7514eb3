use std::time::Duration;

/// What one transformation may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub time: Duration,
    pub output_bytes: usize,
    /// For variables, keys, loaded documents and the stack. They may always take four times as much as the output.
    pub memory_bytes: usize,
    /// Templates inside one another. A template may hand over to another as its last act a thousand times as often.
    pub depth: usize,
}

impl Limits {
    /// For the command line, where nobody else waits for the machine.
    pub const LOCAL: Self =
        Self { time: Duration::from_secs(600), output_bytes: 1 << 30, memory_bytes: 4 << 30, depth: 50_000 };

    pub(crate) fn memory(&self) -> usize {
        self.memory_bytes.max(self.output_bytes.saturating_mul(4))
    }

    pub(crate) fn tail_calls(&self) -> usize {
        self.depth.saturating_mul(1000)
    }
}

/// For the server.
impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_secs(30), output_bytes: 128 << 20, memory_bytes: 512 << 20, depth: 10_000 }
    }
}
