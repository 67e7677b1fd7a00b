//! As much of Linux as a static executable needs: its first stack, memory, and three streams.
//!
//! No call reaches the host. There are no files, the clock counts a nanosecond for each
//! instruction, and the random bytes are the same in every run.

use phasefuzz_asm::Entry;
use phasefuzz_isa::Reg;

use crate::machine::Run;
use crate::memory::little_endian;
use crate::{End, Trap, Unsupported};

const PAGE: u64 = 4096;
const PROCESS_ID: u64 = 1000;
/// One bit for each letter of RV64IMAFDC.
const HARDWARE_CAPABILITIES: u64 = 0x112d;
/// How many bytes a system call clears for the cost of one instruction.
const BYTES_PER_INSTRUCTION: u64 = 8;

/// The numbers of the system calls.
mod call {
    pub const IOCTL: u64 = 29;
    pub const FACCESSAT: u64 = 48;
    pub const OPENAT: u64 = 56;
    pub const CLOSE: u64 = 57;
    pub const LSEEK: u64 = 62;
    pub const READ: u64 = 63;
    pub const WRITE: u64 = 64;
    pub const READV: u64 = 65;
    pub const WRITEV: u64 = 66;
    pub const READLINKAT: u64 = 78;
    pub const FSTATAT: u64 = 79;
    pub const FSTAT: u64 = 80;
    pub const EXIT: u64 = 93;
    pub const EXIT_GROUP: u64 = 94;
    pub const SET_TID_ADDRESS: u64 = 96;
    pub const FUTEX: u64 = 98;
    pub const SET_ROBUST_LIST: u64 = 99;
    pub const CLOCK_GETTIME: u64 = 113;
    pub const KILL: u64 = 129;
    pub const TKILL: u64 = 130;
    pub const TGKILL: u64 = 131;
    pub const SIGACTION: u64 = 134;
    pub const SIGPROCMASK: u64 = 135;
    pub const UNAME: u64 = 160;
    pub const GETTIMEOFDAY: u64 = 169;
    pub const GETPID: u64 = 172;
    pub const GETTID: u64 = 178;
    pub const SYSINFO: u64 = 179;
    pub const BRK: u64 = 214;
    pub const MUNMAP: u64 = 215;
    pub const MREMAP: u64 = 216;
    pub const MMAP: u64 = 222;
    pub const MPROTECT: u64 = 226;
    pub const MADVISE: u64 = 233;
    pub const HWPROBE: u64 = 258;
    pub const FLUSH_ICACHE: u64 = 259;
    pub const PRLIMIT: u64 = 261;
    pub const GETRANDOM: u64 = 278;
    pub const RSEQ: u64 = 293;
}

/// The failures that the calls report.
#[derive(Clone, Copy)]
enum Errno {
    NoEntry = 2,
    BadDescriptor = 9,
    NoMemory = 12,
    NotATerminal = 25,
    IllegalSeek = 29,
    NotImplemented = 38,
}

impl Errno {
    fn result(self) -> u64 {
        (self as u64).wrapping_neg()
    }
}

/// What the kernel remembers about the program.
#[derive(Default)]
pub(crate) struct Process {
    heap_start: u64,
    /// The end of what `brk` has given.
    program_break: u64,
    /// Whether the allocator has taken over the addresses above the break.
    has_blocks: bool,
    input_position: usize,
    random_state: u64,
    /// One bit for each signal whose action is not the default.
    handled_signals: u64,
}

impl Run<'_> {
    /// Builds the first stack. Gives `argc`, `argv` and `envp`.
    pub(crate) fn start_process(&mut self, entry: Entry) -> Result<[u64; 3], End> {
        let heap_start = self.hart.memory.end().next_multiple_of(match entry {
            Entry::Main(_) => 16,
            Entry::Start { .. } => PAGE,
        });
        (self.process.heap_start, self.process.program_break) = (heap_start, heap_start);
        self.heap.reset(0..0);

        let default_name = self.options.args.is_empty().then_some(&b"a.out"[..]);
        let mut words = Vec::with_capacity(self.options.args.len() + 4);
        words.push(self.options.args.len().max(1) as u64);
        for argument in self.options.args.iter().map(Vec::as_slice).chain(default_name) {
            self.push(&[0], 1)?;
            words.push(self.push(argument, 1)?);
        }
        // The ends of `argv` and of the empty environment.
        words.extend([0, 0]);
        if let Entry::Start { address, program_headers } = entry {
            let random = self.push(&[0; 16], 1)?;
            self.fill_random(random, 16)?;
            if let Some(headers) = program_headers {
                // AT_PHDR, AT_PHENT, AT_PHNUM
                words.extend([3, headers.address, 4, 56, 5, headers.count]);
            }
            // AT_PAGESZ, AT_ENTRY, AT_HWCAP, AT_SECURE, AT_RANDOM, AT_NULL
            words.extend([6, PAGE, 9, address, 16, HARDWARE_CAPABILITIES, 23, 0, 25, random, 0, 0]);
        }
        let sp = self.push(&to_bytes(&words), 16)?;
        Ok([words[0], sp + 8, sp + 8 * (words[0] + 2)])
    }

    fn push(&mut self, bytes: &[u8], align: u64) -> Result<u64, End> {
        let sp = self.sp().saturating_sub(bytes.len() as u64) / align * align;
        self.set_sp(sp);
        self.write_memory(sp, bytes)?;
        Ok(sp)
    }

    /// A block for `malloc` or `mmap`, unless the heap is full.
    pub(crate) fn allocate_block(&mut self, size: u64, align: u64) -> Result<Option<u64>, End> {
        if !std::mem::replace(&mut self.process.has_blocks, true) {
            self.heap.reset(self.process.program_break..self.heap_limit());
        }
        let block = self.heap.allocate(size, align);
        self.hart.memory.grow(self.heap.end(), self.sp())?;
        Ok(block)
    }

    fn heap_limit(&self) -> u64 {
        self.process.heap_start.saturating_add(self.options.heap)
    }

    /// Serves an `ecall`.
    pub(crate) fn system_call(&mut self) -> Result<(), End> {
        use call::*;
        let [a, b, c, d, _, _, _, number] = *self.hart.registers.run(Reg::A0);
        self.hart.memory.reach(self.sp(), self.sp());
        let (seconds, nanoseconds) =
            (self.instructions / 1_000_000_000, self.instructions % 1_000_000_000);
        self.hart.registers[Reg::A0] = match number {
            EXIT | EXIT_GROUP => {
                self.spend(1)?;
                return Err(End::Exit(a as u8));
            }
            READ => self.read_stream(a, b, c)?,
            WRITE => self.write_stream(a, b, c)?,
            READV => self.for_each_buffer(a, b, c, Self::read_stream)?,
            WRITEV => self.for_each_buffer(a, b, c, Self::write_stream)?,
            CLOSE | IOCTL | LSEEK | FSTAT if a > 2 => Errno::BadDescriptor.result(),
            IOCTL => Errno::NotATerminal.result(),
            LSEEK => Errno::IllegalSeek.result(),
            FSTAT => self.reply(b, &pipe_status())?,
            FSTATAT if a <= 2 => self.reply(c, &pipe_status())?,
            OPENAT | FACCESSAT | READLINKAT | FSTATAT => Errno::NoEntry.result(),

            BRK => self.move_break(a)?,
            MMAP => self.map_memory(b, d)?,
            MUNMAP => self.unmap_memory(a, b),
            MREMAP => Errno::NoMemory.result(),
            FLUSH_ICACHE => {
                self.text.flush(self.hart);
                0
            }

            KILL | TKILL => self.raise(b)?,
            TGKILL => self.raise(c)?,
            SIGACTION => self.set_signal_action(a, b, c)?,
            SIGPROCMASK => self.reply(c, &[0])?,

            CLOCK_GETTIME => self.reply(b, &[seconds, nanoseconds])?,
            GETTIMEOFDAY => self.reply(a, &[seconds, nanoseconds / 1000])?,
            GETRANDOM => self.fill_random(a, b)?,
            UNAME => self.write_memory(a, system_name().as_flattened()).map(|()| 0)?,
            PRLIMIT => self.reply(d, &[self.resource_limit(b); 2])?,
            SET_TID_ADDRESS | GETPID..=GETTID => PROCESS_ID,
            CLOSE | FUTEX | SET_ROBUST_LIST | MPROTECT | MADVISE => 0,
            SYSINFO | HWPROBE | RSEQ => Errno::NotImplemented.result(),
            _ => return Err(Unsupported::SystemCall(number).into()),
        };
        Ok(())
    }

    /// Succeeds with `words` written to `address`, unless that is null.
    fn reply(&mut self, address: u64, words: &[u64]) -> Result<u64, End> {
        if address != 0 {
            self.write_memory(address, &to_bytes(words))?;
        }
        Ok(0)
    }

    fn read_stream(&mut self, descriptor: u64, buffer: u64, length: u64) -> Result<u64, End> {
        if descriptor != 0 {
            return Ok(Errno::BadDescriptor.result());
        }
        if length == 0 {
            return Ok(0);
        }
        let rest = self.input_from(self.process.input_position);
        let bytes = rest[..rest.len().min(length as usize)].to_vec();
        self.process.input_position += bytes.len();
        self.write_memory(buffer, &bytes)?;
        Ok(bytes.len() as u64)
    }

    fn write_stream(&mut self, descriptor: u64, buffer: u64, length: u64) -> Result<u64, End> {
        let sp = self.sp();
        let stream = match descriptor {
            1 => &mut self.library.stdout,
            2 => &mut self.library.stderr,
            _ => return Ok(Errno::BadDescriptor.result()),
        };
        let bytes = self.hart.memory.read(buffer, length, sp)?;
        let room = self.options.output_limit.saturating_sub(stream.len());
        stream.extend_from_slice(&bytes[..bytes.len().min(room)]);
        if bytes.len() > room {
            return Err(End::OutputLimit);
        }
        self.forward_output()?;
        Ok(length)
    }

    /// Serves `readv` or `writev`.
    fn for_each_buffer(
        &mut self,
        descriptor: u64,
        vector: u64,
        count: u64,
        transfer: fn(&mut Self, u64, u64, u64) -> Result<u64, End>,
    ) -> Result<u64, End> {
        let mut total = 0;
        for index in 0..count.min(1024) {
            let (buffer, length) =
                self.read_memory(vector.wrapping_add(16 * index), 16)?.split_at(8);
            let (buffer, length) = (little_endian(buffer), little_endian(length));
            match transfer(self, descriptor, buffer, length)? {
                error if (error as i64) < 0 => return Ok(error),
                moved => total += moved,
            }
        }
        Ok(total)
    }

    /// Serves `brk`. The break cannot move once there are blocks above it; `malloc` then maps.
    fn move_break(&mut self, wanted: u64) -> Result<u64, End> {
        let old = self.process.program_break;
        if !self.process.has_blocks
            && (self.process.heap_start..=self.heap_limit()).contains(&wanted)
        {
            self.hart.memory.grow(wanted, self.sp())?;
            self.zero(wanted, old.saturating_sub(wanted))?;
            self.process.program_break = wanted;
        }
        Ok(self.process.program_break)
    }

    fn map_memory(&mut self, length: u64, flags: u64) -> Result<u64, End> {
        const FIXED: u64 = 0x10;
        const ANONYMOUS: u64 = 0x20;
        if flags & ANONYMOUS == 0 {
            return Ok(Errno::BadDescriptor.result());
        }
        let untouched = self.hart.memory.end();
        let size = length.checked_next_multiple_of(PAGE).filter(|_| flags & FIXED == 0);
        let Some(size) = size else { return Ok(Errno::NoMemory.result()) };
        let Some(block) = self.allocate_block(size, PAGE)? else {
            return Ok(Errno::NoMemory.result());
        };
        self.zero(block, size.min(untouched.saturating_sub(block)))?;
        Ok(block)
    }

    /// Serves `munmap`. Only a whole mapping is reused.
    fn unmap_memory(&mut self, address: u64, length: u64) -> u64 {
        if self.heap.size(address) == length.checked_next_multiple_of(PAGE) {
            self.heap.free(address);
        }
        0
    }

    fn zero(&mut self, address: u64, length: u64) -> Result<(), End> {
        self.spend(length / BYTES_PER_INSTRUCTION)?;
        self.hart.memory.writable(address, length, self.sp())?.fill(0);
        Ok(())
    }

    fn fill_random(&mut self, address: u64, length: u64) -> Result<u64, End> {
        // As on Linux, a longer request may come back short.
        let length = length.min(256);
        let (sp, state) = (self.sp(), &mut self.process.random_state);
        for byte in self.hart.memory.writable(address, length, sp)? {
            *state =
                state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(0x9e37_79b9 << 32 | 1);
            *byte = (*state >> 56) as u8;
        }
        Ok(length)
    }

    fn set_signal_action(&mut self, signal: u64, action: u64, old: u64) -> Result<u64, End> {
        if action != 0 {
            let is_default = little_endian(self.read_memory(action, 8)?) == 0;
            let (handled, bit) = (&mut self.process.handled_signals, 1 << (signal % 64));
            *handled = if is_default { *handled & !bit } else { *handled | bit };
        }
        self.reply(old, &[0; 3])
    }

    fn raise(&self, signal: u64) -> Result<u64, End> {
        match signal % 64 {
            0 => Ok(0),
            signal if self.process.handled_signals >> signal & 1 != 0 => {
                Err(Unsupported::Feature("signal handlers").into())
            }
            signal if signal == Trap::Abort.signal().into() => Err(Trap::Abort.into()),
            signal => Err(Trap::Signal(signal as u8).into()),
        }
    }

    fn resource_limit(&self, resource: u64) -> u64 {
        const STACK: u64 = 3;
        if resource == STACK { self.options.stack } else { u64::MAX }
    }
}

fn to_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A `struct stat` for a pipe.
fn pipe_status() -> [u64; 16] {
    let mut status = [0; 16];
    // `st_mode` beside `st_nlink`, and `st_blksize`.
    (status[2], status[7]) = (0o010_600 | 1 << 32, PAGE);
    status
}

/// A `struct utsname`.
fn system_name() -> [[u8; 65]; 6] {
    ["Linux", "phasefuzz", "6.1.0", "#1", "riscv64", ""].map(|text| {
        let mut field = [0; 65];
        field[..text.len()].copy_from_slice(text.as_bytes());
        field
    })
}
