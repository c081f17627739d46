//! Packs a paused run into bytes, and unpacks those into any machine of the same program.
//!
//! What is unpacked is shared, and lies below the heap's floor. So a handle that is still the same
//! at the next pause stands for the same bytes, and a large value is kept once and unpacked once.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Totals;
use super::bits::{BitReader, BitWriter, encode};
use super::layout::{Fields, Layout, Slot};
use crate::engine::compiled::Compiled;
use crate::engine::lock;
use crate::ir::{Op, Pc, Reg};
use crate::number::{Generator, Number};
use crate::runtime::{Cell, Fault, Heap, Word};
use crate::vm::Machine;

/// A value of more bytes than this is kept apart. One that never changes is, as soon as that pays.
const LONGEST_INLINE: usize = 160;
const LONGEST_STEADY: usize = 5;

/// Stands in place of an object's length, before the number of a value that is kept apart.
const KEPT_APART: Word = -1;

/// Unpacked large values may take this many words before they are dropped.
const LEAST_KEPT: usize = 1 << 18;

/// The phase of a run that is inside `sample`. Later it is the number of given moves made.
pub const SAMPLING: Word = -1;

#[derive(Clone, Debug, Default)]
pub struct Packed {
    pub bytes: Vec<u8>,
    /// How many of them tell it from other states.
    pub identity: usize,
}

impl Packed {
    pub fn hash(&self) -> u32 {
        FxBuildHasher.hash_one(&self.bytes[..self.identity]) as u32
    }

    /// One that is no pause, and is never unpacked.
    pub fn of_words(words: impl IntoIterator<Item = Word>) -> Self {
        let mut bytes = Vec::new();
        let mut writer = BitWriter::new(&mut bytes);
        [-1].into_iter().chain(words).for_each(|word| writer.word(word));
        writer.finish();
        Self { identity: bytes.len(), bytes }
    }
}

/// A packed state with some fields left open.
#[derive(Default)]
pub struct Template(SmallVec<[Part; 7]>);

#[derive(Clone, Copy)]
enum Part {
    Bits(u32, u8),
    /// Goes on at the next whole byte.
    Padding,
    Open(Slot),
}

impl Template {
    pub fn bytes_apart(&self) -> usize {
        if self.0.spilled() { size_of_val(&*self.0) } else { 0 }
    }

    fn push(&mut self, bits: u64, count: u32) {
        match self.0.last_mut() {
            Some(Part::Bits(earlier, used)) if count > 0 && u32::from(*used) + count <= 32 => {
                (*earlier, *used) = (*earlier | (bits as u32) << *used, *used + count as u8)
            }
            _ => self.0.push(Part::Bits(bits as u32, count as u8)),
        }
    }

    fn word(&mut self, word: Word) {
        encode(word, |bits, count| self.push(bits, count));
    }
}

/// The large values of a walk's states.
#[derive(Default)]
pub struct Store {
    values: Vec<Arc<[u8]>>,
    numbers: FxHashMap<Arc<[u8]>, u32>,
    pub bytes: usize,
    /// How often it has been emptied.
    era: u64,
}

impl Store {
    fn number(&mut self, value: &[u8]) -> u32 {
        self.numbers.get(value).copied().unwrap_or_else(|| {
            let (value, number) = (Arc::<[u8]>::from(value), self.values.len() as u32);
            self.bytes += value.len() + 80;
            self.numbers.insert(value.clone(), number);
            self.values.push(value);
            number
        })
    }

    pub fn clear(&mut self) {
        *self = Self { era: self.era + 1, ..Self::default() };
    }
}

/// An object of the state that was last unpacked.
struct Known {
    handle: Word,
    cell: Cell,
    is_steady: bool,
    bytes: Range<usize>,
}

pub struct Packer {
    compiled: Arc<Compiled>,
    totals: Totals,
    has_outcome: bool,
    store: Arc<Mutex<Store>>,
    /// By service, as is the next.
    pauses: Vec<Pc>,
    layouts: Vec<Option<Arc<Layout>>>,
    /// By the calls that are under way, and then the pause.
    nested: FxHashMap<Vec<Pc>, Arc<Layout>>,
    source: Vec<u8>,
    known: Vec<Known>,
    kept: FxHashMap<(u32, Cell), Word>,
    /// The words of the heap that those take, and may take.
    kept_words: Range<usize>,
    most_kept: usize,
    era: u64,
    words: Vec<Word>,
}

impl Packer {
    /// `floor` is that of the machine that it will unpack into.
    pub fn new(
        compiled: Arc<Compiled>,
        totals: Totals,
        has_outcome: bool,
        store: Arc<Mutex<Store>>,
        floor: usize,
    ) -> Self {
        let code = compiled.executable.code();
        let mut pauses = vec![0; code.services.len()];
        for (pc, op) in (0..).zip(&code.ops) {
            if let Op::Serve { service } = op {
                pauses[*service as usize] = pc;
            }
        }
        Self {
            layouts: vec![None; pauses.len()],
            pauses,
            compiled,
            totals,
            has_outcome,
            store,
            nested: FxHashMap::default(),
            source: Vec::new(),
            known: Vec::new(),
            kept: FxHashMap::default(),
            kept_words: floor..floor,
            most_kept: LEAST_KEPT,
            era: 0,
            words: Vec::new(),
        }
    }

    pub fn layout(&mut self, service: u32, calls: &[Pc]) -> Arc<Layout> {
        let pc = self.pauses[service as usize];
        let new =
            || Arc::new(Layout::new(&self.compiled, pc, calls, self.totals, self.has_outcome));
        match calls {
            [] => self.layouts[service as usize].get_or_insert_with(new).clone(),
            _ => self.nested.entry([calls, &[pc]].concat()).or_insert_with(new).clone(),
        }
    }

    /// The pause at which a packed state stands, if it is at one.
    pub fn pause_of(&self, bytes: &[u8]) -> Option<Pc> {
        let service = (!bytes.is_empty()).then(|| BitReader::new(bytes, 0).word())?;
        self.pauses.get(usize::try_from(service).ok()?).copied()
    }

    /// The machine has stopped for `service`, though perhaps in another slice of the same script.
    pub fn pack(
        &mut self,
        machine: &mut Machine,
        service: u32,
        phase: Word,
        out: &mut Packed,
    ) -> Result<Arc<Layout>, Fault> {
        let layout = self.layout(service, &machine.calls);
        out.bytes.clear();
        let mut writer = BitWriter::new(&mut out.bytes);
        let generator = machine.generator.as_ref().filter(|_| !layout.is_end);
        header(service, phase, layout.calls.len(), generator.is_some())
            .into_iter()
            .for_each(|word| writer.word(word));
        layout.calls.iter().for_each(|&call| writer.word(call.into()));
        generator.iter().flat_map(|it| it.to_words()).for_each(|word| writer.word(word as Word));
        let mut words = 0;
        for &slot in &layout.slots {
            words += self.write(slot, machine, &mut writer, &mut out.identity)?;
        }
        writer.finish();
        // This is what the work costs, beside the steps that each edge is charged.
        _ = machine.heap.charge(2 * words);
        Ok(layout)
    }

    /// Packs the phase and only these fields.
    pub fn pack_part(
        &mut self,
        machine: &mut Machine,
        phase: Word,
        slots: &[Slot],
        out: &mut Vec<u8>,
    ) -> Result<(), Fault> {
        out.clear();
        let mut writer = BitWriter::new(out);
        writer.word(phase);
        for &slot in slots {
            self.write(slot, machine, &mut writer, &mut 0)?;
        }
        writer.finish();
        Ok(())
    }

    /// As `pack`, for a machine that is in no call and has no generator. A field that is not touched
    /// is left open.
    pub fn template(
        &mut self,
        machine: &mut Machine,
        (service, phase): (u32, Word),
        is_touched: impl Fn(Reg) -> bool,
    ) -> Result<Template, Fault> {
        let (mut template, mut bytes) = (Template::default(), Vec::new());
        header(service, phase, 0, false).into_iter().for_each(|word| template.word(word));
        for &slot in &self.layout(service, &[]).slots {
            match slot {
                _ if !slot.reg().is_some_and(&is_touched) => template.0.push(Part::Open(slot)),
                Slot::Object(reg, is_steady) => {
                    self.write_object(reg, is_steady, machine, &mut bytes)?;
                    template.0.push(Part::Padding);
                    bytes.drain(..).for_each(|byte| template.push(byte.into(), 8));
                }
                _ => each_word(slot, machine, |word| template.word(word)),
            }
        }
        Ok(template)
    }

    /// Takes the open fields from the machine.
    #[inline]
    pub fn fill(
        &mut self,
        template: &Template,
        machine: &mut Machine,
        out: &mut Packed,
    ) -> Result<(), Fault> {
        out.bytes.clear();
        let mut writer = BitWriter::new(&mut out.bytes);
        for &part in &template.0 {
            match part {
                Part::Bits(bits, count) => writer.bits(bits.into(), count.into()),
                Part::Padding => _ = writer.finish(),
                Part::Open(slot) => {
                    _ = self.write(slot, machine, &mut writer, &mut out.identity)?
                }
            }
        }
        writer.finish();
        Ok(())
    }

    /// Gives the words that it had to read from the heap.
    #[inline(always)]
    fn write(
        &mut self,
        slot: Slot,
        machine: &mut Machine,
        writer: &mut BitWriter,
        identity: &mut usize,
    ) -> Result<usize, Fault> {
        match slot {
            Slot::Object(reg, is_steady) => {
                return self.write_object(reg, is_steady, machine, writer.finish());
            }
            Slot::EndOfIdentity => *identity = writer.finish().len(),
            _ => each_word(slot, machine, |word| writer.word(word)),
        }
        Ok(0)
    }

    #[inline]
    fn write_object(
        &mut self,
        reg: Reg,
        is_steady: bool,
        machine: &mut Machine,
        out: &mut Vec<u8>,
    ) -> Result<usize, Fault> {
        let (handle, cell) = (machine.frame[reg as usize], self.cell(reg));
        let is_it = |it: &&Known| (it.handle, it.cell, it.is_steady) == (handle, cell, is_steady);
        if let Some(known) = self.known.iter().find(is_it) {
            append(out, &self.source[known.bytes.clone()]);
            return Ok(0);
        }
        self.words.clear();
        if !machine.heap.write_key(&[handle], &[cell], &mut self.words) {
            return Err(Fault::OutOfMemory);
        }
        let start = out.len();
        let mut writer = BitWriter::new(out);
        self.words.iter().for_each(|&word| writer.word(word));
        writer.finish();
        if out.len() - start > if is_steady { LONGEST_STEADY } else { LONGEST_INLINE } {
            let number = lock(&self.store).number(&out[start..]);
            out.truncate(start);
            let mut writer = BitWriter::new(out);
            writer.word(KEPT_APART);
            // Threads number values in any order, so every number takes the same room.
            writer.finish().extend(number.to_le_bytes());
        }
        Ok(self.words.len())
    }

    fn cell(&self, reg: Reg) -> Cell {
        self.compiled.executable.code().cells[reg as usize]
    }

    /// Drops what it has kept if the store has been emptied, and says whether it has.
    pub fn refresh(&mut self) -> bool {
        let era = lock(&self.store).era;
        let was_emptied = std::mem::replace(&mut self.era, era) != era;
        if was_emptied {
            self.drop_kept();
        }
        was_emptied
    }

    fn drop_kept(&mut self) {
        self.kept.clear();
        (self.kept_words.end, self.most_kept) = (self.kept_words.start, LEAST_KEPT);
    }

    /// Empties the heap of the last state.
    pub fn release(&mut self, heap: &mut Heap) {
        if self.kept_words.len() > self.most_kept {
            self.drop_kept();
        }
        self.known.clear();
        (heap.floor, heap.top) = (self.kept_words.end, self.kept_words.end);
    }

    /// Gives its layout and its phase. The machine must have steps to spare.
    pub fn unpack(
        &mut self,
        bytes: &[u8],
        machine: &mut Machine,
    ) -> Result<(Arc<Layout>, Word), Fault> {
        self.release(&mut machine.heap);
        self.source.clear();
        self.source.extend_from_slice(bytes);
        let (mut reader, kept_before) = (BitReader::new(bytes, 0), self.kept.len());
        let [service, phase, depth, has_generator] = [(); 4].map(|()| reader.word());
        machine.calls.clear();
        machine.calls.extend((0..depth).map(|_| reader.word() as Pc));
        machine.generator = (has_generator != 0)
            .then(|| Generator::from_words([(); 4].map(|()| reader.word() as u64)));
        let layout = self.layout(service as u32, &machine.calls);
        for &reg in &layout.measured {
            if let (len, Cell::List(item)) = (reader.word() as usize, self.cell(reg)) {
                let width = machine.heap.layouts.width(item);
                machine.frame[reg as usize] = machine.heap.zeroed_list(len, width)?;
            }
        }
        let end = self.read_fields(&layout.own, bytes, reader, machine)?;
        self.read_fields(&layout.luggage, bytes, BitReader::new(bytes, end), machine)?;
        layout.resets.iter().for_each(|&(reg, word)| machine.frame[reg as usize] = word);
        machine.pc = layout.pc;
        machine.heap.freeze();
        if self.kept.len() > kept_before {
            self.kept_words.end = machine.heap.top;
            if kept_before == 0 {
                self.most_kept = LEAST_KEPT.max(3 * self.kept_words.len());
            }
        }
        Ok((layout, phase))
    }

    /// Gives the index of the byte after them.
    fn read_fields(
        &mut self,
        fields: &Fields,
        bytes: &[u8],
        mut reader: BitReader,
        Machine { frame, heap, .. }: &mut Machine,
    ) -> Result<usize, Fault> {
        let numbers = fields.numbers.iter().flat_map(|&reg| [reg, reg + 1]);
        fields
            .words
            .iter()
            .copied()
            .chain(numbers)
            .for_each(|reg| frame[reg as usize] = reader.word());
        let mut at = reader.finish();
        for &(reg, is_steady) in &fields.objects {
            let (cell, start, mut reader) = (self.cell(reg), at, BitReader::new(bytes, at));
            let handle = if reader.clone().word() == KEPT_APART {
                at += 5;
                let number =
                    bytes[start + 1..at].iter().rev().fold(0, |sum, &it| sum << 8 | u32::from(it));
                self.kept_value(number, cell, heap)?
            } else {
                let handle = heap.read_key(cell, &mut || reader.word())?;
                at = reader.finish();
                handle
            };
            frame[reg as usize] = handle;
            self.known.push(Known { handle, cell, is_steady, bytes: start..at });
        }
        Ok(at)
    }

    fn kept_value(&mut self, number: u32, cell: Cell, heap: &mut Heap) -> Result<Word, Fault> {
        if let Some(&handle) = self.kept.get(&(number, cell)) {
            return Ok(handle);
        }
        let bytes = lock(&self.store).values[number as usize].clone();
        let mut reader = BitReader::new(&bytes, 0);
        let read = heap.read_key(cell, &mut || reader.word());
        Ok(*self.kept.entry((number, cell)).or_insert(read?))
    }

    /// Takes over what another has unpacked, to pack that state anew for this one's slice.
    pub fn borrow_from(&mut self, other: &Packer) {
        self.source.clone_from(&other.source);
        let copy = |it: &Known| Known { bytes: it.bytes.clone(), ..*it };
        self.known.clear();
        self.known.extend(other.known.iter().map(copy));
    }

    /// Leaves no handle of a state that was unpacked only in part.
    pub fn abandon(&mut self, heap: &mut Heap) {
        self.drop_kept();
        self.release(heap);
    }
}

fn header(service: u32, phase: Word, calls: usize, has_generator: bool) -> [Word; 4] {
    [service.into(), phase, calls as Word, has_generator.into()]
}

#[inline(always)]
fn each_word(slot: Slot, Machine { frame, heap, .. }: &Machine, mut visit: impl FnMut(Word)) {
    match slot {
        Slot::Length(reg) => visit(heap.len(frame[reg as usize]) as Word),
        Slot::Word(reg) => visit(frame[reg as usize]),
        Slot::Number(reg) => {
            let number = Number::from_words([frame[reg as usize], frame[reg as usize + 1]]);
            number.to_words().into_iter().for_each(visit);
        }
        Slot::Object(..) | Slot::EndOfIdentity => {}
    }
}

/// Most objects are a few bytes, which are not worth a call to copy.
#[inline(always)]
fn append(out: &mut Vec<u8>, bytes: &[u8]) {
    match bytes.len() {
        ..8 => bytes.iter().for_each(|&byte| out.push(byte)),
        _ => out.extend_from_slice(bytes),
    }
}
