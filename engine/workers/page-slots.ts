const SLOT_BYTES = 1024 * 1024;

/**
 * Shared memory with room for a page in each job's slot. A page gets to its worker without a new buffer, and is still
 * there for another attempt if that thread is lost. Only the parts that are used take up memory.
 */
export class PageSlots {
  constructor(readonly memory: SharedArrayBuffer) {}

  static withSlots(count: number): PageSlots {
    return new PageSlots(new SharedArrayBuffer(count * SLOT_BYTES));
  }

  /** Gives false for a page that is too large. */
  put(slot: number, bytes: Uint8Array): boolean {
    if (bytes.length <= SLOT_BYTES) this.get(slot, bytes.length).set(bytes);
    return bytes.length <= SLOT_BYTES;
  }

  get(slot: number, length: number): Uint8Array {
    return new Uint8Array(this.memory, slot * SLOT_BYTES, length);
  }
}
