/** Keeps the most recently used values, up to a total cost. */
export class Cache<Value> {
  readonly #values = new Map<string, Value>();
  #cost = 0;

  constructor(
    private readonly budget: number,
    private readonly costOf: (value: Value) => number = () => 1,
  ) {}

  get(key: string, make: () => Value): Value {
    const value = this.#values.has(key) ? (this.#values.get(key) as Value) : make();
    if (!this.#values.delete(key)) this.#cost += this.costOf(value);
    this.#values.set(key, value);
    if (this.#cost <= this.budget) return value;
    for (const [oldKey, old] of this.#values) {
      if (this.#cost <= this.budget * 0.75) break;
      this.#values.delete(oldKey);
      this.#cost -= this.costOf(old);
    }
    return value;
  }
}
